import { shellWord } from '@rekindle/display';
import { html, type TemplateResult } from 'lit-html';
import type { Frame, GridFacts } from '../view.js';

function command({ name, server }: GridFacts, ...words: string[]): TemplateResult {
  const flags = ['--server', server ?? '', ...(name === 'default' ? [] : ['--grid', name])];
  return html`<pre class="command">${['npx', 'rekindle', ...words, ...flags].map(shellWord).join(' ')}</pre>`;
}

const OWN_MODULE = html`Put the path of your task module in place of <code>tasks.ts</code>.`;

export function runAdvice({ grid, lanes }: Frame): TemplateResult {
  const served = lanes.find(({ state }) => state === 'live')?.report?.tasks[0];
  if (!grid?.server || !served) return html`<p class="muted">No task is running or remembered.</p>`;
  return html`<p class="muted">No task is running or remembered. Start one, with <code>--input</code> if it takes any. ${OWN_MODULE}</p>
    ${command(grid, 'run', 'tasks.ts', served.name)}`;
}

export function welcome({ grid }: Frame): TemplateResult {
  const advice = grid?.server
    ? html`<p>Start a node from your project's folder, and it will appear here. ${OWN_MODULE}</p>
        ${command(grid, 'node', 'tasks.ts')}`
    : html`<p>This grid is embedded in a program. Give it <code>tasks</code>, or call <code>grid.addNode()</code>.</p>`;
  return html`<section class="welcome"><h2>No nodes yet</h2>${advice}</section>`;
}

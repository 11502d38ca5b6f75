import { html, nothing, type TemplateResult } from 'lit-html';
import type { Frame } from '../view.js';
import { chartPanel } from './chart.js';
import { badge, count, perSecond, type Tone } from './format.js';
import { nodesPanel } from './nodes.js';
import { type PageState, shownTask, type Update } from './state.js';
import { storyPanel } from './story.js';
import { tasksPanel } from './tasks.js';
import { timelinePanel } from './timeline.js';

function statusOf({ link, frame }: PageState): { text: string; tone: Tone; trouble?: string } {
  if (link === 'paused') return { text: 'Paused', tone: 'quiet' };
  if (link === 'lost') {
    return { text: 'Disconnected', tone: 'bad', trouble: 'The dashboard does not answer. Is it still running?' };
  }
  if (frame?.problem) return { text: 'Grid unreachable', tone: 'bad', trouble: frame.problem };
  return link === 'live' && frame?.fresh ? { text: 'Live', tone: 'good' } : { text: 'Connecting', tone: 'quiet' };
}

function figures({ lanes, tasks, omitted }: Frame): TemplateResult {
  const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
  const reports = lanes.flatMap(({ state, report }) => (state === 'left' ? [] : (report ?? [])));
  const running = tasks.filter(({ endedAt }) => endedAt === undefined);
  const slots = `${count(sum(reports.map((node) => node.running)))} / ${count(sum(reports.map((node) => node.slots)))}`;
  return html`<dl class="figures">
    <div><dt>Nodes</dt><dd>${count(reports.length + omitted.lanes)}</dd></div>
    <div><dt>Slots busy</dt><dd>${slots}</dd></div>
    <div><dt>Tasks running</dt><dd>${count(running.length)}</dd></div>
    <div><dt>Jobs</dt><dd>${perSecond(sum(lanes.map(({ rate }) => rate)))}</dd></div>
  </dl>`;
}

function welcome({ grid }: Frame): TemplateResult {
  return html`<section class="welcome">
    <h2>No nodes yet</h2>
    <p>Start a node on the same NATS server${grid && html`, in the grid <b>${grid}</b>`}. It will appear here.</p>
    <pre>rekindle node tasks.ts --server &lt;url&gt;</pre>
    <p>Then run a task, and kill a node to watch its jobs move.</p>
    <pre>rekindle run tasks.ts &lt;task name&gt; --server &lt;url&gt;</pre>
  </section>`;
}

function panels(frame: Frame, state: PageState, update: Update): TemplateResult | typeof nothing {
  if (frame.lanes.length + frame.tasks.length === 0) return frame.fresh && !frame.problem ? welcome(frame) : nothing;
  const task = shownTask(state);
  return html`${timelinePanel(frame, state, update)}
    <div class="column">
      ${tasksPanel(frame, task, update)} ${task && storyPanel(task, state, update)} ${nodesPanel(frame)}
    </div>
    ${state.chart && chartPanel(state.chart, task)}`;
}

export function app(state: PageState, update: Update, togglePause: () => void): TemplateResult {
  const { frame, link } = state;
  const { text, tone, trouble } = statusOf(state);
  return html`<header>
      <h1>Rekindle <span class="muted">${frame?.grid}</span></h1>
      ${frame && figures(frame)}
      <div class="controls">
        <span role="status">${badge(text, tone)}</span>
        <button type="button" @click=${togglePause}>${link === 'paused' ? 'Resume' : 'Pause'}</button>
      </div>
    </header>
    ${trouble && html`<p class="trouble" role="alert">${trouble} This page keeps trying, and shows what it last saw.</p>`}
    <main class=${trouble ? 'stale' : ''}>${frame && panels(frame, state, update)}</main>`;
}

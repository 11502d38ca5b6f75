import { html, type TemplateResult } from 'lit-html';
import type { Frame, Lane } from '../view.js';
import { badge, count, counted } from './format.js';

const TONES = { live: 'good', draining: 'warn', left: 'bad' } as const;

function row({ id, name, state, report }: Lane): TemplateResult {
  const attributes = Object.entries(report?.attributes ?? {}).map(([key, value]) => `${key}=${value}`);
  const current = state === 'left' ? undefined : report;
  return html`<tr>
    <th scope="row" title=${id}>${name} <small>${attributes.join(' ')}</small></th>
    <td>${badge(state, TONES[state])}</td>
    <td class="number">${current ? `${count(current.running)} / ${count(current.slots)}` : '–'}</td>
    <td class="number">${current ? count(current.waiting) : '–'}</td>
    <td class="number">${report ? count(report.finished) : '–'}</td>
    <td class="number">${report ? count(report.failed) : '–'}</td>
  </tr>`;
}

export function nodesPanel({ lanes, omitted }: Frame): TemplateResult {
  return html`<section aria-labelledby="nodes">
    <h2 id="nodes">Nodes</h2>
    <div class="scroll" tabindex="0">
      <table>
        <thead>
          <tr>
            <th>Name</th><th>State</th>
            ${['Busy', 'Waiting', 'Finished', 'Failed'].map((name) => html`<th class="number">${name}</th>`)}
          </tr>
        </thead>
        <tbody>${lanes.map(row)}</tbody>
      </table>
    </div>
    ${omitted.lanes > 0 ? html`<p class="muted">"rekindle nodes" lists ${counted(omitted.lanes, 'more node')}.</p>` : ''}
  </section>`;
}

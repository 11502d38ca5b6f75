import { counted, departureText, formatAmount, formatCount } from '@rekindle/display';
import { html, nothing, type TemplateResult } from 'lit-html';
import type { NodeDeparture, NodeReport } from 'rekindle';
import type { Frame } from '../view.js';
import { badge, dayAndTime, type Tone } from './format.js';

export function toneOf({ how, reason }: NodeDeparture): Tone {
  if (how === 'lost' || reason !== undefined) return 'bad';
  return how === 'stopped' ? 'warn' : 'quiet';
}

function liveRow({
  id,
  name,
  attributes,
  draining,
  running,
  slots,
  waiting,
  finished,
  failed,
}: NodeReport): TemplateResult {
  const pairs = Object.entries(attributes).map(([key, value]) => `${key}=${value}`);
  return html`<tr>
    <th scope="row" class="name" title=${id}>${name} ${draining ? badge('draining', 'warn') : ''} <small>${pairs.join(' ')}</small></th>
    <td class="number">${formatAmount(running)} / ${formatCount(slots)}</td>
    ${[waiting, finished, failed].map((count) => html`<td class="number">${formatCount(count)}</td>`)}
  </tr>`;
}

function departedRow(departure: NodeDeparture, now: number): TemplateResult {
  const { node, how, at, reason } = departure;
  return html`<tr>
    <th scope="row" class="name" title=${node.id}>${node.name} <small>${reason}</small></th>
    <td>${badge(departureText(departure), toneOf(departure))}</td>
    <td class="number">${how === 'lost' ? html`<small>last heard</small>` : ''} ${dayAndTime(at, now)}</td>
  </tr>`;
}

export function nodesPanel({ lanes, nodes, now }: Frame, departures: readonly NodeDeparture[]): TemplateResult {
  const reports = lanes.flatMap(({ state, report }) =>
    state === 'live' || state === 'draining' ? (report ?? []) : [],
  );
  const live = html`<div class="scroll" tabindex="0">
    <table>
      <thead>
        <tr><th>Name</th>${['Busy', 'Waiting', 'Finished', 'Failed'].map((name) => html`<th class="number">${name}</th>`)}</tr>
      </thead>
      <tbody>${reports.map(liveRow)}</tbody>
    </table>
  </div>`;
  const departed = html`<h3>Nodes that left</h3>
    <div class="scroll" tabindex="0">
      <table class="departures"><tbody>${departures.map((departure) => departedRow(departure, now))}</tbody></table>
    </div>`;
  return html`<section class="nodes" aria-labelledby="nodes">
    <h2 id="nodes">Nodes</h2>
    ${reports.length > 0 ? live : html`<p class="muted">No node is on this grid.</p>`}
    ${nodes.omitted > 0 ? html`<p class="muted">"rekindle nodes" lists ${counted(nodes.omitted, 'more node')}.</p>` : nothing}
    ${departures.length > 0 ? departed : nothing}
  </section>`;
}

import { departureText, formatAmount, formatRate } from '@rekindle/display';
import { html, nothing, svg, type TemplateResult } from 'lit-html';
import { type Frame, HISTORY_MS, type Lane } from '../view.js';
import { arrows } from './arrows.js';
import { clockTime } from './format.js';
import { namer } from './names.js';
import { toneOf } from './nodes.js';
import { type Actions, isCurrent, type PageState } from './state.js';

/** In pixels. Each is also the height of a `.lane-name` in such a list. */
const LANE_HEIGHTS = { roomy: 52, dense: 34 };
const MOST_ROOMY_LANES = 6;
const BAR_SHARE = 0.7;
const AXIS_HEIGHT = 18;
/** Leaves room for the arrow of a move that has only just happened. */
const RIGHT_MARGIN = 36;
/** The room that a label on the axis needs. */
const TICK_SPACING = 70;
const REACHES = [15_000, 60_000, HISTORY_MS];
const TICK_STEPS = [5000, 10_000, 20_000, 30_000, 60_000, 120_000, 240_000];

const spanText = (ms: number): string => (ms > 60_000 ? `${ms / 60_000} min` : `${ms / 1000} s`);

function laneStatus({ state, report, departure, rate, spans }: Lane): string {
  if (departure) return `${departureText(departure)} ${clockTime(departure.at)}`;
  const lastSeen = spans.at(-1)?.[1];
  if (state === 'gone') return lastSeen ? `left after ${clockTime(lastSeen)}` : 'not seen';
  const load = `${formatAmount(report?.running ?? 0)}/${report?.slots} ${state === 'draining' ? state : 'busy'}`;
  return rate ? `${load} · ${formatRate(rate)}` : load;
}

const classOf = ({ state, departure }: Lane): string => (departure ? `${state} ${toneOf(departure)}` : state);

function laneShape(lane: Lane, row: number, height: number, x: (at: number) => number): TemplateResult {
  const { spans, departure } = lane;
  const bar = Math.round(height * BAR_SHARE);
  const top = (height - bar) / 2;
  const floor = top + bar;
  const area = (heightOf: (load: number) => number) =>
    spans
      .filter(([, to]) => x(to) > 0)
      .map(([from, to, load]) => `M${x(from)} ${floor}v${-bar * heightOf(load)}H${x(to)}V${floor}z`)
      .join('');
  const end = departure && x(departure.at);
  return svg`<g class="lane ${classOf(lane)}" transform="translate(0 ${row * height})">
    <path class="watched" d=${area(() => 1)} />
    <path class="load" d=${area((load) => load)} />
    ${end === undefined ? nothing : svg`<line class="after" x1=${end} x2="100%" y1=${height / 2} y2=${height / 2} />`}
    ${end ? svg`<line class="end" x1=${end} x2=${end} y1=${top - 3} y2=${floor + 3} />` : nothing}
  </g>`;
}

/** A node that has left has a lane only while something of it is in the picture. */
function lanesInReach({ lanes, moves }: Frame, since: number): Lane[] {
  const moved = new Set(moves.filter(({ at }) => at > since).flatMap(({ from, to }) => [from, to]));
  return lanes.filter(({ id, departure, spans }) => moved.has(id) || (departure?.at ?? spans.at(-1)?.[1] ?? 0) > since);
}

export function timelinePanel(frame: Frame, page: PageState, actions: Actions): TemplateResult {
  const { now } = frame;
  const { reach, plotWidth } = page;
  const lanes = lanesInReach(frame, now - reach);
  const density = lanes.length > MOST_ROOMY_LANES ? 'dense' : 'roomy';
  const laneHeight = LANE_HEIGHTS[density];
  const height = lanes.length * laneHeight;
  const width = Math.max(1, plotWidth - RIGHT_MARGIN);
  // Clocks that differ only a little are not corrected, so a time may lie just ahead.
  const x = (at: number) => Math.max(0, Math.round(width * (1 - Math.max(0, now - at) / reach)));
  const step = TICK_STEPS.find((ms) => (width * ms) / reach >= TICK_SPACING && reach / ms <= 6) ?? reach;
  const ticks = Array.from({ length: Math.ceil(reach / step) }, (_, at) => at * step).filter(
    (ago) => x(now - ago) > 20,
  );
  const tickText = (ago: number): string => (ago ? `−${spanText(ago)}` : isCurrent(page) ? 'now' : clockTime(now));
  const nameOf = namer(lanes.map(({ name }) => name));
  const laneName = (lane: Lane) => html`<li class="lane-name ${classOf(lane)}">
    <b>${nameOf(lane.name)}</b><small>${laneStatus(lane)}</small>
  </li>`;
  const choice = (ms: number) => html`<button type="button" aria-pressed=${ms === reach}
    @click=${() => actions.update({ reach: ms })}>${spanText(ms)}</button>`;
  const scale = { x, y: (row: number) => (row + 0.5) * laneHeight, msPerPixel: reach / width };
  const plot = html`<div class="lanes ${density}">
    <div class="corner"></div>
    <svg class="ruler" width="100%" height=${AXIS_HEIGHT} aria-hidden="true">
      ${ticks.map((ago) => svg`<text class="axis" x=${x(now - ago)} y="12">${tickText(ago)}</text>`)}
    </svg>
    <ul>${lanes.map(laneName)}</ul>
    <div class="plot">
      <svg width="100%" height=${height} role="group" aria-label="Load and moves over time">
        ${ticks.map((ago) => svg`<line class="tick" x1=${x(now - ago)} x2=${x(now - ago)} y2=${height} />`)}
        ${lanes.map((lane, row) => laneShape(lane, row, laneHeight, x))}
        ${arrows(frame.moves, lanes, scale, actions)}
      </svg>
    </div>
  </div>`;
  return html`<section class="timeline" aria-labelledby="timeline">
    <div class="heading">
      <h2 id="timeline">Timeline</h2>
      <button type="button" class="skip" @click=${() => document.getElementById('tasks')?.focus()}>Skip to the tasks</button>
      <ul class="legend">
        <li class="busy">slots in use</li><li class="warn">failover</li><li class="steal">steal</li>
        <li class="bar bad">node lost</li><li class="bar warn">stopped</li><li class="bar quiet">drained</li>
      </ul>
      <div class="chips" role="group" aria-label="Time shown">${REACHES.map(choice)}</div>
    </div>
    ${lanes.length > 0 ? plot : html`<p class="muted">No node has been on this grid in the last ${spanText(reach)}.</p>`}
  </section>`;
}

import { html, svg, type TemplateResult } from 'lit-html';
import { type Frame, HISTORY_MS, type Lane } from '../view.js';
import { arrows } from './arrows.js';
import { clockTime, duration, perSecond } from './format.js';
import type { PageState, Update } from './state.js';

/** The same as the height of a `.lane-name`. */
const LANE_HEIGHT = 52;
const BAR_HEIGHT = 36;
const AXIS_HEIGHT = 22;
/** Leaves room for the arrow of a move that has only just happened. */
const RIGHT_MARGIN = 36;
const REACHES = [15_000, 60_000, HISTORY_MS];

function laneName({ name, state, report, leftAt, rate }: Lane): TemplateResult {
  const load = `${report?.running}/${report?.slots} ${state === 'draining' ? state : 'busy'} · ${perSecond(rate)}`;
  const gone = `${report?.draining ? 'drained' : 'left'} ${leftAt ? clockTime(leftAt) : ''}`;
  return html`<li class="lane-name ${state}"><b title=${name}>${name}</b><small>${state === 'left' ? gone : load}</small></li>`;
}

function laneShape({ spans, leftAt, state }: Lane, row: number, x: (at: number) => number): TemplateResult {
  const top = (LANE_HEIGHT - BAR_HEIGHT) / 2;
  const floor = top + BAR_HEIGHT;
  const area = (heightOf: (load: number) => number) =>
    spans
      .filter(([, to]) => x(to) > 0)
      .map(([from, to, load]) => `M${x(from)} ${floor}v${-BAR_HEIGHT * heightOf(load)}H${x(to)}V${floor}z`)
      .join('');
  const end = leftAt === undefined ? 0 : x(leftAt);
  return svg`<g class="lane ${state}" transform="translate(0 ${row * LANE_HEIGHT})">
    <path class="watched" d=${area(() => 1)} />
    <path class="load" d=${area((load) => load)} />
    ${state === 'left' ? svg`<line class="gone" x1=${end} x2="100%" y1=${LANE_HEIGHT / 2} y2=${LANE_HEIGHT / 2} />` : ''}
    ${end > 0 ? svg`<line class="end" x1=${end} x2=${end} y1=${top - 3} y2=${floor + 3} />` : ''}
  </g>`;
}

export function timelinePanel(frame: Frame, state: PageState, update: Update): TemplateResult {
  const { lanes, now } = frame;
  const { reach, plotWidth } = state;
  const width = Math.max(1, plotWidth - RIGHT_MARGIN);
  // An origin's clock may be ahead of the dashboard's.
  const x = (at: number) => Math.max(0, Math.round(width * (1 - Math.max(0, now - at) / reach)));
  const height = lanes.length * LANE_HEIGHT;
  const steps = reach === HISTORY_MS ? 5 : 3;
  const tick = (_: unknown, step: number) => {
    const ago = (reach * step) / steps;
    return svg`<line class="tick" x1=${x(now - ago)} x2=${x(now - ago)} y2=${height} />
      <text class="axis" x=${x(now - ago)} y=${height + 15}>${ago ? `−${duration(ago)}` : 'now'}</text>`;
  };
  const choice = (ms: number) => html`<button type="button" aria-pressed=${ms === reach}
    @click=${() => update({ reach: ms })}>${duration(ms)}</button>`;
  return html`<section class="timeline" aria-labelledby="timeline">
    <div class="heading">
      <h2 id="timeline">Timeline</h2>
      <ul class="legend">
        <li class="busy">slots in use</li><li class="warn">failover</li><li class="steal">steal</li><li class="bad">node left</li>
      </ul>
      <div class="chips" role="group" aria-label="Time shown">${REACHES.map(choice)}</div>
    </div>
    <div class="lanes">
      <ul>${lanes.map(laneName)}</ul>
      <div class="plot">
        <svg width="100%" height=${height + AXIS_HEIGHT} role="group" aria-label="Load and moves over time">
          ${Array.from({ length: steps }, tick)}
          ${lanes.map((lane, row) => laneShape(lane, row, x))}
          ${arrows(frame, { x, y: (row) => (row + 0.5) * LANE_HEIGHT, msPerPixel: reach / width }, update)}
        </svg>
      </div>
    </div>
  </section>`;
}

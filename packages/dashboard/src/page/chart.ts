import { Graph, layout } from '@dagrejs/dagre';
import { formatCount, JOB_STATES } from '@rekindle/display';
import { html, svg, type TemplateResult } from 'lit-html';
import type { TaskReport } from 'rekindle';
import type { Statechart } from '../view.js';

const STATE = { width: 116, height: 44 };
const MARGIN = 32;
const LETTER_WIDTH = 6.2;
const CAPITAL_WIDTH = 8;
const LINE_HEIGHT = 13;

interface Point {
  readonly x: number;
  readonly y: number;
}

const layouts = new WeakMap<Statechart, ReturnType<typeof arrange>>();

const wordsFor = (state: string): string => JOB_STATES[state] ?? state;
const sizeOf = (state: string) => ({ ...STATE, width: Math.max(STATE.width, CAPITAL_WIDTH * wordsFor(state).length) });

/** Long guard names would make the chart wide, and so its text small. */
function wrapped(label: string): string[] {
  const words = label.startsWith('[') ? label.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`) : label;
  return (words.match(/\S.{0,15}(?= |$)|\S+/g) ?? []) as string[];
}

function arrange({ states, transitions: unwrapped }: Statechart) {
  const transitions = unwrapped.map((way) => ({ ...way, labels: way.labels.flatMap(wrapped) }));
  const graph = new Graph().setGraph({ nodesep: 12, edgesep: 12, ranksep: 44, marginx: MARGIN / 4, marginy: MARGIN });
  // A state that only the root leads to would stand in the way of other lines, so it goes in the corner.
  const apart = states.filter(({ name }) => !transitions.some(({ from, to }) => name === from || name === to));
  for (const state of states) if (!apart.includes(state)) graph.setNode(state.name, sizeOf(state.name));
  for (const { from, to, labels } of transitions) {
    const width = Math.max(...labels.map((text) => text.length * (/[a-z]/.test(text) ? LETTER_WIDTH : CAPITAL_WIDTH)));
    graph.setEdge(from, to, { width, height: LINE_HEIGHT * labels.length, labelpos: 'c' });
  }
  layout(graph);
  const { width = 0, height } = graph.graph();
  const corner = (rank: number) => ({ x: width - (rank + 0.5) * (STATE.width + MARGIN), y: MARGIN + STATE.height / 2 });
  const edges = transitions.map(({ from, to, labels }) => ({
    labels,
    ...(graph.edge(from, to) as Point & { points: Point[] }),
  }));
  return {
    viewBox: `0 0 ${width} ${height}`,
    places: states.map((state) => ({
      ...state,
      ...((graph.node(state.name) as Point) ?? corner(apart.indexOf(state))),
    })),
    lines: [...edges.map(({ points }) => line(points)), ...edges.map(label)],
  };
}

/** Rounds each bend by curving between the middles of its two sides. */
function line(points: Point[]): TemplateResult {
  const steps = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (index === 0) return `M${x} ${y}`;
    return next ? `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}` : `L${x} ${y}`;
  });
  return svg`<path class="transition" d=${steps.join('')} marker-end="url(#arrowhead)" />`;
}

function label({ labels, x, y }: Point & { labels: readonly string[] }): TemplateResult[] {
  const top = y + 4 - (LINE_HEIGHT * (labels.length - 1)) / 2;
  return labels.map((text, row) => svg`<text class="event" x=${x} y=${top + row * LINE_HEIGHT}>${text}</text>`);
}

export function chartPanel(chart: Statechart, task: TaskReport | undefined): TemplateResult {
  const arranged = layouts.get(chart) ?? arrange(chart);
  layouts.set(chart, arranged);
  const states = arranged.places.map(({ name, description, kind, fromAnywhere, x, y }) => {
    const { width, height } = sizeOf(name);
    const jobs = task?.jobStates[name] ?? 0;
    return svg`<g class="state ${kind} ${jobs > 0 ? 'occupied' : ''}" data-state=${name} transform="translate(${x} ${y})">
      <title>${description ?? name}</title>
      ${fromAnywhere.length > 0 ? label({ labels: [`${fromAnywhere.join(', ')} in any state`], x: 0, y: -height / 2 - 23 }) : ''}
      ${kind === 'initial' || fromAnywhere.length > 0 ? svg`<path class="transition" d="M0 ${-height / 2 - 15}v15" marker-end="url(#arrowhead)" />` : ''}
      <rect x=${-width / 2} y=${-height / 2} width=${width} height=${height} rx=${kind === 'final' ? height / 2 : 7} />
      <text y="-4">${wordsFor(name)}</text>
      <text class="count" y="14">${task ? formatCount(jobs) : '–'}</text>
    </g>`;
  });
  return html`<section class="chart" aria-labelledby="chart">
    <h2 id="chart">Jobs by state <span class="muted">${task?.name}</span></h2>
    <div class="scroll" tabindex="0">
      <svg viewBox=${arranged.viewBox} role="group" aria-label="The job statechart">
        <marker id="arrowhead" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" orient="auto">
          <path d="M0 0L8 4L0 8z" />
        </marker>
        ${arranged.lines} ${states}
      </svg>
    </div>
  </section>`;
}

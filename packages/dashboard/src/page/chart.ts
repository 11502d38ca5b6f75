import { Graph, layout } from '@dagrejs/dagre';
import { html, svg, type TemplateResult } from 'lit-html';
import type { Statechart, TaskRow } from '../view.js';
import { count } from './format.js';

const STATE = { width: 108, height: 44 };
const LETTER_WIDTH = 5.8;
const LINE_HEIGHT = 13;

interface Point {
  readonly x: number;
  readonly y: number;
}

const layouts = new WeakMap<Statechart, ReturnType<typeof arrange>>();

function arrange({ states, transitions }: Statechart) {
  const graph = new Graph().setGraph({ nodesep: 14, edgesep: 10, ranksep: 30, marginx: 16, marginy: 16 });
  for (const { name } of states) graph.setNode(name, { ...STATE });
  for (const { from, to, labels } of transitions) {
    const width = LETTER_WIDTH * Math.max(...labels.map(({ length }) => length));
    graph.setEdge(from, to, { width, height: LINE_HEIGHT * labels.length, labelpos: 'c' });
  }
  layout(graph);
  const { width, height } = graph.graph();
  const edges = transitions.map(({ from, to, labels }) => ({
    labels,
    ...(graph.edge(from, to) as Point & { points: Point[] }),
  }));
  return {
    viewBox: `0 0 ${width} ${height}`,
    places: states.map((state) => ({ ...state, ...(graph.node(state.name) as Point) })),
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

export function chartPanel(chart: Statechart, task: TaskRow | undefined): TemplateResult {
  const arranged = layouts.get(chart) ?? arrange(chart);
  layouts.set(chart, arranged);
  const { width, height } = STATE;
  const states = arranged.places.map(({ name, description, kind, x, y }) => {
    const jobs = task?.jobStates[name] ?? 0;
    return svg`<g class="state ${kind} ${jobs > 0 ? 'occupied' : ''}" data-state=${name} transform="translate(${x} ${y})">
      <title>${description ?? name}</title>
      ${kind === 'initial' ? svg`<path class="transition" d="M0 ${-height / 2 - 15}v15" marker-end="url(#arrowhead)" />` : ''}
      <rect x=${-width / 2} y=${-height / 2} width=${width} height=${height} rx=${kind === 'final' ? height / 2 : 7} />
      <text y=${kind === 'any' ? 4 : -4}>${name}</text>
      ${kind === 'any' ? '' : svg`<text class="count" y="14">${count(jobs)}</text>`}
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

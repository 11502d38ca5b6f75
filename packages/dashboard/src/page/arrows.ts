import { counted, MOVE_KINDS } from '@rekindle/display';
import { svg } from 'lit-html';
import { repeat } from 'lit-html/directives/repeat.js';
import type { Lane, Move } from '../view.js';
import { clockTime } from './format.js';
import type { Actions } from './state.js';

/** In pixels. Like moves that are closer than this share an arrow. */
const BURST_WIDTH = 160;
const LABEL_WIDTH = 150;
const MOST_ARROWS = 200;

interface Scale {
  x(at: number): number;
  y(row: number): number;
  readonly msPerPixel: number;
}

interface Burst {
  readonly first: Move;
  size: number;
  until: number;
}

function burstsOf(moves: readonly Move[], ms: number): Burst[] {
  const open = new Map<string, Burst>();
  const bursts: Burst[] = [];
  for (const move of moves) {
    const kind = [move.taskId, move.run, move.from, move.to, move.kind].join();
    const burst = open.get(kind);
    if (burst && move.at - burst.first.at < ms) {
      burst.size++;
      burst.until = move.at;
    } else {
      const fresh = { first: move, size: 1, until: move.at };
      open.set(kind, fresh);
      bursts.push(fresh);
    }
  }
  return bursts;
}

/** Moves between lanes. Choosing one shows the attempts of its first job. */
export function arrows(
  moves: readonly Move[],
  lanes: readonly Lane[],
  { x, y, msPerPixel }: Scale,
  actions: Actions,
): unknown {
  const rows = new Map(lanes.map(({ id }, row) => [id, row]));
  const visible = moves.filter(({ at, from, to }) => x(at) > 0 && rows.has(from) && rows.has(to));
  const bursts = burstsOf(visible, BURST_WIDTH * msPerPixel).slice(-MOST_ARROWS);
  const lastLabelAt = new Map<string, number>();

  function arrow({ first, size, until }: Burst) {
    const [from = 0, to = 0] = [rows.get(first.from), rows.get(first.to)];
    const left = x(first.at);
    // A job that stays on its node gets a small loop.
    const [start, end] = from === to ? [y(from) - 10, y(to) + 10] : [y(from), y(to)];
    const bulge = left + Math.min(44, 22 + 8 * Math.abs(from - to));
    const curve = `M${left} ${start}C${bulge} ${start} ${bulge} ${end} ${left + 8} ${end}`;
    const label = `${counted(size, 'move')} · ${MOVE_KINDS[first.kind][0]}`;
    const hasRoom = left - (lastLabelAt.get(first.to) ?? 0) > LABEL_WIDTH;
    if (hasRoom) lastLabelAt.set(first.to, left);
    const choose = () => actions.choose({ id: first.taskId, run: first.run }, first.index);
    const onKey = (event: KeyboardEvent) => {
      if (event.key !== 'Enter' && event.key !== ' ') return;
      event.preventDefault();
      choose();
    };
    return svg`<g class="move ${first.kind === 'stolen' ? 'steal' : 'warn'}" role="button" tabindex="0"
      @click=${choose} @keydown=${onKey}>
      <title>${label}: from ${lanes[from]?.name} to ${lanes[to]?.name} at ${clockTime(first.at)}</title>
      <path class="target" d=${curve} />
      <path class="curve" d=${curve} />
      <path class="extent" d="M${left} ${start}H${x(until)}" />
      <circle cx=${left} cy=${start} r="3.5" />
      <path class="head" d="M${left} ${end}l10 -5v10z" />
      <text class=${hasRoom ? '' : 'crowded'} x=${Math.max(left - 6, hasRoom ? 0 : LABEL_WIDTH)} y=${end + 4}>${label}</text>
    </g>`;
  }

  return repeat(bursts, ({ first }) => [first.taskId, first.run, first.index, first.from, first.at].join(), arrow);
}

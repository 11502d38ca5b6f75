import type { GridNode, JobMove, NodeReport } from 'rekindle';
import { Rate } from './rate.js';
import { HISTORY_MS, type Lane, type Span } from './view.js';

const LIVE_LANES = 100;
const DEPARTED_LANES = 30;
/** Samples further apart than this leave a gap: nobody was watching. */
const LONGEST_STEP = 3000;
/** Tiny jobs come and go between samples. A node that finished some must not look idle. */
const LEAST_WORKING_LOAD = 0.1;

interface Track {
  readonly node: GridNode;
  readonly rate: Rate;
  spans: Span[];
  report?: NodeReport;
  /** When it was last seen, or last had a part in a move. */
  knownAt: number;
  live: boolean;
  /** When an origin found it gone, which is sooner than an onlooker does. */
  lostAt?: number | undefined;
}

function laneOf({ node, rate, spans, report, live, lostAt }: Track): Lane {
  const { id, name } = node;
  if (live) {
    const state = report?.draining ? 'draining' : 'live';
    return { id, name, report, state, leftAt: undefined, rate: rate.perSecond, spans };
  }
  const leftAt = lostAt ?? spans.at(-1)?.[1];
  const end = leftAt ?? 0;
  const before = spans.filter(([from]) => from < end).map(([from, to, load]): Span => [from, Math.min(to, end), load]);
  return { id, name, report, state: 'left', leftAt, rate: 0, spans: before };
}

/** Each node's load over time. */
export class Lanes {
  readonly #tracks = new Map<string, Track>();
  /** Live nodes that have no lane. */
  omitted = 0;

  record(now: number, nodes: readonly NodeReport[], moves: readonly JobMove[]): void {
    const shown = nodes.toSorted((a, b) => a.startedAt - b.startedAt).slice(0, LIVE_LANES);
    this.omitted = nodes.length - shown.length;
    for (const track of this.#tracks.values()) track.live = false;
    for (const report of shown) this.#sample(now, report);
    const omitted = new Set(nodes.map(({ id }) => id).filter((id) => !this.#tracks.get(id)?.live));
    for (const { from, to, at, cause } of moves) {
      for (const node of [from, to]) {
        if (!node || omitted.has(node.id)) continue;
        const track = this.#trackOf(node);
        track.knownAt = Math.max(track.knownAt, at);
        const lastSeen = track.spans.at(-1)?.[1] ?? at;
        // A node that was seen well after its loss came back.
        if (node === from && cause === 'node-left' && !track.live && lastSeen - at < 2 * LONGEST_STEP) {
          track.lostAt = Math.min(track.lostAt ?? at, at);
        }
      }
    }
    this.#forget(now - HISTORY_MS);
  }

  all(): Lane[] {
    return [...this.#tracks.values()].map(laneOf).sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  }

  #sample(now: number, report: NodeReport): void {
    const track = this.#trackOf(report);
    const hasWorked = report.finished > (track.report ?? report).finished;
    Object.assign(track, { report, knownAt: now, live: true, lostAt: undefined });
    track.rate.add(now, report.finished);
    const share = Math.min(1, report.running / Math.max(1, report.slots));
    const load = Math.max(Math.round(100 * share) / 100, hasWorked ? LEAST_WORKING_LOAD : 0);
    const last = track.spans.at(-1);
    if (!last || now - last[1] > LONGEST_STEP) track.spans.push([now, now, load]);
    else if (last[2] === load) last[1] = now;
    else track.spans.push([last[1], now, load]);
  }

  #trackOf(node: GridNode): Track {
    const track = this.#tracks.get(node.id) ?? { node, rate: new Rate(), spans: [], knownAt: 0, live: false };
    this.#tracks.set(node.id, track);
    return track;
  }

  #forget(horizon: number): void {
    const departed = [...this.#tracks.values()].filter(({ live }) => !live).sort((a, b) => b.knownAt - a.knownAt);
    for (const [rank, { node, knownAt }] of departed.entries()) {
      if (rank >= DEPARTED_LANES || knownAt < horizon) this.#tracks.delete(node.id);
    }
    for (const track of this.#tracks.values()) track.spans = track.spans.filter(([, to]) => to >= horizon);
  }
}

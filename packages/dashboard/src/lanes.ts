import { RateMeter } from '@rekindle/display';
import type { GridNode, JobMove, NodeDeparture, NodeReport } from 'rekindle';
import { HISTORY_MS, type Lane, type Span } from './view.js';

const LIVE_LANES = 100;
const DEPARTED_LANES = 30;
/** Samples further apart than this leave a gap: nobody was watching. */
const LONGEST_STEP = 3000;
/** Tiny jobs come and go between samples. A node that finished some must not look idle. */
const LEAST_WORKING_LOAD = 0.1;

interface Track {
  readonly node: GridNode;
  readonly meter: RateMeter;
  spans: Span[];
  report?: NodeReport;
  /** When it was last seen, had a part in a move, or left. */
  knownAt: number;
  live: boolean;
  departure?: NodeDeparture | undefined;
  /** When a job was last sent to it, and when its jobs were first taken from it after that. */
  lastArrival: number;
  foundGoneAt?: number | undefined;
}

/** A loss is recorded by when the node was last heard from. Moves can date it more closely, or be all that tells of it. */
function departureOf({ node, departure, lastArrival, foundGoneAt, spans }: Track): NodeDeparture | undefined {
  if (departure && departure.how !== 'lost') return departure;
  const lastSeen = departure?.at ?? spans.at(-1)?.[1] ?? 0;
  // An onlooker finds a node gone later than an origin does. One that was seen well after that had come back.
  if (foundGoneAt !== undefined && foundGoneAt > lastSeen - 2 * LONGEST_STEP) {
    return { ...departure, node, how: 'lost', at: foundGoneAt };
  }
  return departure && { ...departure, at: Math.max(departure.at, lastArrival) };
}

function laneOf(track: Track): Lane {
  const { node, meter, spans, report, live } = track;
  const facts = { id: node.id, name: node.name, report };
  if (live) {
    return {
      ...facts,
      state: report?.draining ? 'draining' : 'live',
      departure: undefined,
      rate: meter.perSecond,
      spans,
    };
  }
  const departure = departureOf(track);
  const end = departure?.at ?? Number.POSITIVE_INFINITY;
  const before = spans.filter(([from]) => from < end).map(([from, to, load]): Span => [from, Math.min(to, end), load]);
  return { ...facts, state: departure ? 'departed' : 'gone', departure, rate: undefined, spans: before };
}

/** Each node's load over time. */
export class Lanes {
  readonly #tracks = new Map<string, Track>();
  /** Live nodes that have no lane. */
  omitted = 0;

  /** `moves` come oldest first. */
  record(
    now: number,
    nodes: readonly NodeReport[],
    departures: readonly NodeDeparture[],
    moves: readonly JobMove[],
  ): void {
    const shown = nodes.toSorted((a, b) => a.startedAt - b.startedAt).slice(0, LIVE_LANES);
    this.omitted = nodes.length - shown.length;
    const omitted = new Set(nodes.map(({ id }) => id));
    for (const { id } of shown) omitted.delete(id);
    for (const id of omitted) this.#tracks.delete(id);
    for (const track of this.#tracks.values()) track.live = false;
    for (const report of shown) this.#sample(now, report);
    for (const departure of departures) this.#trackOf(departure.node, departure.at).departure = departure;
    for (const { from, to, at, cause } of moves) {
      if (!omitted.has(from.id)) {
        const source = this.#trackOf(from, at);
        if (cause === 'node-left' && at >= source.lastArrival) source.foundGoneAt ??= at;
      }
      const target = to && !omitted.has(to.id) ? this.#trackOf(to, at) : undefined;
      if (target && at > target.lastArrival) Object.assign(target, { lastArrival: at, foundGoneAt: undefined });
    }
    this.#forget(now - HISTORY_MS);
  }

  /** Live nodes by name, then the others, latest first. */
  all(): Lane[] {
    const tracks = [...this.#tracks.values()];
    const live = tracks.filter((track) => track.live);
    live.sort((a, b) => a.node.name.localeCompare(b.node.name, 'en', { numeric: true }));
    return [...live, ...this.#departed()].map(laneOf);
  }

  #sample(now: number, report: NodeReport): void {
    const track = this.#trackOf(report, now);
    const hasWorked = report.finished > (track.report ?? report).finished;
    Object.assign(track, { report, live: true, departure: undefined });
    track.meter.add(now, report.finished);
    const share = Math.min(1, report.running / Math.max(1, report.slots));
    const load = Math.max(Math.round(100 * share) / 100, hasWorked ? LEAST_WORKING_LOAD : 0);
    const last = track.spans.at(-1);
    if (!last || now - last[1] > LONGEST_STEP) track.spans.push([now, now, load]);
    else if (last[2] === load) last[1] = now;
    else track.spans.push([last[1], now, load]);
  }

  #trackOf({ id, name, attributes }: GridNode, at: number): Track {
    const node = { id, name, attributes };
    const track = this.#tracks.get(id) ?? {
      node,
      meter: new RateMeter(),
      spans: [],
      knownAt: at,
      live: false,
      lastArrival: 0,
    };
    this.#tracks.set(id, track);
    track.knownAt = Math.max(track.knownAt, at);
    return track;
  }

  #departed(): Track[] {
    return [...this.#tracks.values()].filter(({ live }) => !live).sort((a, b) => b.knownAt - a.knownAt);
  }

  #forget(horizon: number): void {
    for (const [rank, { node, knownAt }] of this.#departed().entries()) {
      if (rank >= DEPARTED_LANES || knownAt < horizon) this.#tracks.delete(node.id);
    }
    for (const track of this.#tracks.values()) track.spans = track.spans.filter(([, to]) => to >= horizon);
  }
}

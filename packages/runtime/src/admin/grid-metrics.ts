import type { MoveKind, TaskMetrics } from '@rekindle/core';
import { isDeserted } from '../membership/discovery.js';
import { noMetrics } from '../origin/metric-counters.js';
import type { Peer } from '../peer/peer.js';
import type { Surroundings } from '../peer/surroundings.js';
import { RecentMap } from '../support/recent-map.js';
import type { Questions } from './questions.js';

const ORIGINS_REMEMBERED = 10_000;

type Counters = Pick<TaskMetrics, 'moves' | 'jobDurations'>;

/** `total`, plus how far `now` has risen since `before`. */
function risen(total: Counters, now: Counters, before: Counters): Counters {
  const rise = (read: (counters: Counters) => number | undefined): number =>
    (read(total) ?? 0) + Math.max(0, (read(now) ?? 0) - (read(before) ?? 0));
  const kinds = Object.keys({ ...total.moves, ...now.moves }) as MoveKind[];
  return {
    moves: Object.fromEntries(kinds.map((kind) => [kind, rise(({ moves }) => moves[kind])])),
    jobDurations: {
      buckets: total.jobDurations.buckets.map((_, at) => rise(({ jobDurations }) => jobDurations.buckets[at])),
      sum: rise(({ jobDurations }) => jobDurations.sum),
    },
  };
}

/** Adds up the origins' figures. Origins come and go, so it keeps the counters itself, from its first reading on. */
export class GridMetrics {
  readonly #world: Surroundings;
  readonly #questions: Questions;
  readonly #lastOfOrigin = new RecentMap<string, readonly TaskMetrics[]>(ORIGINS_REMEMBERED);
  readonly #counters = new Map<string, Counters>();
  /** The origins that were there at the last reading. */
  #present: string[] = [];
  #isCounting = false;

  constructor(peer: Peer, questions: Questions) {
    this.#world = peer.world;
    this.#questions = questions;
    peer.on('metrics', ({ metrics }, from) => this.#count(from, metrics));
  }

  /** `others` are figures that no origin gives. */
  async read(others: Promise<TaskMetrics[]>): Promise<TaskMetrics[]> {
    const [{ replies }, extra] = await Promise.all([this.#questions.askOrigins({ type: 'query-metrics' }), others]);
    this.#isCounting = true;
    // An origin that is only too busy to answer still has the tasks that it had.
    const silent = this.#present.filter((id) => !replies.has(id));
    const isGone = await Promise.all(silent.map((id) => isDeserted(this.#world, this.#world.subjects.probe(id), 0)));
    this.#present = [...replies.keys(), ...silent.filter((_, at) => !isGone[at])];
    const parts = [...this.#present.flatMap((id) => this.#lastOfOrigin.get(id) ?? []), ...extra];
    const names = new Set([...this.#counters.keys(), ...parts.map(({ name }) => name)]);
    return [...names].sort().map((name) => {
      const own = parts.filter((part) => part.name === name);
      const sum = (figure: 'runningTasks' | 'waitingTasks' | 'unstartedJobs'): number =>
        own.reduce((total, part) => total + part[figure], 0);
      return {
        ...noMetrics(name),
        ...this.#counters.get(name),
        runningTasks: sum('runningTasks'),
        waitingTasks: sum('waitingTasks'),
        unstartedJobs: sum('unstartedJobs'),
        oldestWaiting: own.reduce((oldest, part) => Math.max(oldest, part.oldestWaiting), 0),
      };
    });
  }

  #count(originId: string, metrics: readonly TaskMetrics[]): void {
    const last = this.#lastOfOrigin.get(originId);
    this.#lastOfOrigin.set(originId, metrics);
    if (!this.#isCounting) return;
    for (const now of metrics) {
      const none = noMetrics(now.name);
      const before = last?.find(({ name }) => name === now.name) ?? none;
      this.#counters.set(now.name, risen(this.#counters.get(now.name) ?? none, now, before));
    }
  }
}

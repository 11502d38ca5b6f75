import type { Clock } from '@rekindle/core';
import type { RemoteNode } from '../membership/remote-node.js';
import { TurnQueue } from './turn-queue.js';

/** After this long the scheduler lets messages go out and come in, however slow a `split` is. */
const TIME_SLICE = 5;

/** Where a run stood in line when it was first blocked. Sent to the back, it would always find that others had taken the room. */
export interface KeptPlace {
  readonly amongClasses: number;
  readonly inClass: number;
}

/** A run with jobs to place. */
export interface TurnTaker {
  /** Written by the scheduler. */
  keptPlace: KeptPlace | undefined;
  /** The same object for all runs of a task class, or of one of its lanes, which share their nodes. */
  readonly capacity: object;
  readonly priority: number;
  readonly wantsTurn: boolean;
  /** Whether no node has room for its next job, and so none has for the other runs of its class. */
  readonly isShutOut: boolean;
  /** Once it is blocked, the nodes on which room would let it go on. */
  readonly awaitedNodes: readonly RemoteNode[];
  /** Whether the node still has no room for the job that it would get. */
  isWaitingFor(remote: RemoteNode): boolean;
  takeTurn(): 'more' | 'blocked' | 'done';
  requestTurn(): void;
}

export interface Reviewable {
  review(): void;
}

/** The runs of one task class that have jobs to place. */
interface ClassQueue {
  readonly runs: TurnQueue<TurnTaker>;
  /** Runs whose jobs all wait for room on particular nodes, under each of those nodes. */
  readonly parked: Map<RemoteNode, Set<TurnTaker>>;
}

/** Gives runs their turns at the nodes' room, once per event-loop turn, so that a small task overtakes a huge one. */
export class Scheduler {
  readonly #clock: Pick<Clock, 'now' | 'defer'>;
  readonly #atTurnEnd: (callback: () => void) => void;
  readonly #classes = new WeakMap<object, ClassQueue>();
  /** Task classes take turns, and within a class so do its runs. */
  readonly #waiting = new TurnQueue<ClassQueue>();
  readonly #withParkedRuns = new Set<ClassQueue>();
  #toReview: Reviewable[] = [];
  #requested = false;
  #deadline = 0;
  #slice = 0;

  constructor(clock: Pick<Clock, 'now' | 'defer'>, atTurnEnd: (callback: () => void) => void) {
    this.#clock = clock;
    this.#atTurnEnd = atTurnEnd;
  }

  /** Has `run` take stock at the end of this turn, before jobs are placed. */
  review(run: Reviewable): void {
    this.#toReview.push(run);
    this.request();
  }

  enqueue(run: TurnTaker): void {
    let queue = this.#classes.get(run.capacity);
    if (!queue) {
      queue = { runs: new TurnQueue(), parked: new Map() };
      this.#classes.set(run.capacity, queue);
    }
    const { priority, keptPlace } = run;
    if (queue.runs.size === 0) this.#waiting.add(queue, priority, keptPlace?.amongClasses);
    else if (keptPlace) this.#waiting.advance(queue, priority, keptPlace.amongClasses);
    queue.runs.add(run, priority, keptPlace?.inClass);
  }

  /** Call it when a node may have gained room. */
  request(): void {
    if (this.#requested || this.#waiting.size + this.#withParkedRuns.size + this.#toReview.length === 0) return;
    this.#requested = true;
    this.#atTurnEnd(this.#work);
  }

  /** Counts the times that it has set to work. */
  get slice(): number {
    return this.#slice;
  }

  isPastDeadline(): boolean {
    return this.#clock.now() > this.#deadline;
  }

  readonly #work = (): void => {
    this.#slice++;
    this.#deadline = this.#clock.now() + TIME_SLICE;
    let busy = true;
    while (busy && !this.isPastDeadline()) {
      this.#reviewAll();
      if (this.#withParkedRuns.size > 0) this.#unpark();
      busy = this.#giveOneTurn() || this.#toReview.length > 0;
    }
    this.#requested = false;
    if (busy) this.#clock.defer(() => this.request());
  };

  #reviewAll(): void {
    if (this.#toReview.length === 0) return;
    const runs = this.#toReview;
    this.#toReview = [];
    for (const run of runs) run.review();
  }

  #giveOneTurn(): boolean {
    for (let position = 0; position < this.#waiting.size; position++) {
      const queue = this.#waiting.at(position) as ClassQueue;
      const run = queue.runs.at(0) as TurnTaker;
      if (run.isShutOut) continue;
      const outcome = run.takeTurn();
      queue.runs.remove(0);
      if (outcome === 'more') queue.runs.add(run, run.priority);
      if (outcome === 'blocked') this.#park(queue, run);
      else run.keptPlace = undefined;
      // A turn that placed nothing is not held against the other runs of its class.
      if (outcome === 'blocked' && queue.runs.size > 0) return true;
      this.#waiting.remove(position);
      const next = queue.runs.at(0);
      if (next) this.#waiting.add(queue, next.priority);
      return true;
    }
    return false;
  }

  #park(queue: ClassQueue, run: TurnTaker): void {
    const { parked } = queue;
    run.keptPlace ??= { amongClasses: this.#waiting.nextArrival(), inClass: queue.runs.nextArrival() };
    for (const remote of run.awaitedNodes) parked.set(remote, (parked.get(remote) ?? new Set()).add(run));
    this.#withParkedRuns.add(queue);
  }

  /** For each node that has room again, queues the run that has waited longest for it. */
  #unpark(): void {
    for (const queue of this.#withParkedRuns) {
      for (const [remote, runs] of queue.parked) {
        for (const run of runs) {
          if (run.isWaitingFor(remote)) break;
          runs.delete(run);
          if (!run.wantsTurn) continue;
          run.requestTurn();
          break;
        }
        if (runs.size === 0) queue.parked.delete(remote);
      }
      if (queue.parked.size === 0) this.#withParkedRuns.delete(queue);
    }
  }
}

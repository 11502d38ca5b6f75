import type { Peer } from '../peer/peer.js';
import type { TaskKind } from './task-kind.js';
import type { TaskRun } from './task-run.js';
import { TurnQueue } from './turn-queue.js';

/** After this long the scheduler lets messages go out and come in, however slow a `split` is. */
const TIME_SLICE = 5;

/** Gives runs their turns at the nodes' room, once per event-loop turn, so that a small task overtakes a huge one. */
export class Scheduler {
  readonly #peer: Peer;
  /** Task classes take turns, and within a class so do its runs. */
  readonly #hungry = new TurnQueue<TaskKind>();
  readonly #withParkedRuns = new Set<TaskKind>();
  #toReview: TaskRun[] = [];
  #requested = false;

  constructor(peer: Peer) {
    this.#peer = peer;
  }

  /** Has `run` take stock at the end of this turn. */
  review(run: TaskRun): void {
    if (run.awaitsReview) return;
    run.awaitsReview = true;
    this.#toReview.push(run);
    this.request();
  }

  enqueue(run: TaskRun): void {
    if (run.awaitsTurn) return;
    run.awaitsTurn = true;
    const { kind, rules } = run;
    if (kind.queue.size === 0) this.#hungry.add(kind, rules.priority);
    kind.queue.add(run, rules.priority);
  }

  /** Call it when a node may have gained room. */
  request(): void {
    if (this.#requested || this.#hungry.size + this.#withParkedRuns.size + this.#toReview.length === 0) return;
    this.#requested = true;
    this.#peer.atTurnEnd(this.#work);
  }

  readonly #work = (): void => {
    const { clock } = this.#peer.world;
    const deadline = clock.now() + TIME_SLICE;
    let busy = true;
    while (busy && clock.now() <= deadline) {
      this.#reviewAll();
      if (this.#withParkedRuns.size > 0) this.#unpark();
      busy = this.#giveOneTurn(deadline) || this.#toReview.length > 0;
    }
    this.#requested = false;
    if (busy) clock.defer(() => this.request());
  };

  #reviewAll(): void {
    if (this.#toReview.length === 0) return;
    const runs = this.#toReview;
    this.#toReview = [];
    for (const run of runs) {
      run.awaitsReview = false;
      run.review();
    }
  }

  #giveOneTurn(deadline: number): boolean {
    for (let position = 0; position < this.#hungry.size; position++) {
      const kind = this.#hungry.at(position) as TaskKind;
      if (!this.#serve(kind, deadline)) continue;
      this.#hungry.remove(position);
      const next = kind.queue.at(0);
      if (next) this.#hungry.add(kind, next.rules.priority);
      return true;
    }
    return false;
  }

  /** Gives the first run its turn, unless no node has room. */
  #serve(kind: TaskKind, deadline: number): boolean {
    const run = kind.queue.at(0) as TaskRun;
    const { placer } = run;
    // Runs of one class share their nodes, so if one has no room none has.
    if (placer.wantsTurn && placer.isShutOut) return false;
    const isBlocked = placer.wantsTurn && !run.takeTurn(deadline);
    kind.queue.remove(0);
    run.awaitsTurn = !isBlocked && placer.wantsTurn;
    if (run.awaitsTurn) kind.queue.add(run, run.rules.priority);
    if (isBlocked) this.#park(run);
    return true;
  }

  #park(run: TaskRun): void {
    const { parked } = run.kind;
    for (const member of run.placer.awaitedMembers) parked.set(member, (parked.get(member) ?? new Set()).add(run));
    this.#withParkedRuns.add(run.kind);
  }

  /** For each node that has room again, queues the run that has waited longest for it. */
  #unpark(): void {
    for (const kind of this.#withParkedRuns) {
      for (const [member, runs] of kind.parked) {
        for (const run of runs) {
          if (run.placer.isWaitingFor(member)) break;
          runs.delete(run);
          if (run.isOver) continue;
          this.enqueue(run);
          break;
        }
        if (runs.size === 0) kind.parked.delete(member);
      }
      if (kind.parked.size === 0) this.#withParkedRuns.delete(kind);
    }
  }
}

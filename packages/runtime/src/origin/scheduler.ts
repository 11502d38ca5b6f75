import type { Peer } from '../peer/peer.js';
import type { TaskKind } from './task-kind.js';
import type { TaskRun } from './task-run.js';

/** After this long the scheduler lets messages go out and come in, however slow a `split` is. */
const TIME_SLICE = 5;

/** Gives runs their turns at the nodes' room, once per event-loop turn, so that a small task overtakes a huge one. */
export class Scheduler {
  readonly #peer: Peer;
  /** In the order of their turns. */
  readonly #hungry = new Set<TaskKind>();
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
    run.kind.queue.push(run);
    this.#hungry.add(run.kind);
  }

  /** Call it when a node may have gained room. */
  request(): void {
    if (this.#requested || (this.#hungry.size === 0 && this.#toReview.length === 0)) return;
    this.#requested = true;
    this.#peer.atTurnEnd(this.#work);
  }

  readonly #work = (): void => {
    const { clock } = this.#peer.world;
    const deadline = clock.now() + TIME_SLICE;
    let busy = true;
    while (busy && clock.now() <= deadline) {
      this.#reviewAll();
      busy = this.#giveTurns(deadline) || this.#toReview.length > 0;
    }
    this.#requested = false;
    if (busy) clock.defer(() => this.request());
  };

  #reviewAll(): void {
    const runs = this.#toReview;
    this.#toReview = [];
    for (const run of runs) {
      run.awaitsReview = false;
      run.review();
    }
  }

  #giveTurns(deadline: number): boolean {
    let placed = false;
    for (const kind of [...this.#hungry]) {
      const served = this.#serve(kind, deadline);
      if (served || kind.queue.size === 0) this.#hungry.delete(kind);
      if (kind.queue.size > 0) this.#hungry.add(kind);
      placed ||= served;
    }
    return placed;
  }

  #serve({ queue }: TaskKind, deadline: number): boolean {
    for (let untried = queue.size; untried > 0; untried--) {
      const run = queue.at(0) as TaskRun;
      // Runs of one class share their nodes, so if the first has no room none has, and it keeps its place.
      if (run.placer.isShutOut()) return false;
      queue.shift();
      run.awaitsTurn = false;
      if (run.takeTurn(deadline)) return true;
    }
    return false;
  }
}

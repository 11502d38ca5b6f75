import { type JobCost, SLOT_COST } from './job-cost.js';

/** After these, tiny jobs share a turn. Dealt singly to hundreds of nodes, each would need its own message. */
const JOBS_DEALT_SINGLY = 1024;
const COST_PER_TURN = SLOT_COST / 16;

/** How far the round of the nodes moves on for a job that has `index` others before it. */
export function turnsTaken(index: number, cost: Pick<JobCost, 'of'>): number {
  return index < JOBS_DEALT_SINGLY ? 1 : Math.min(1, cost.of(0) / COST_PER_TURN);
}

/** Where each run of a task class starts in the round of the nodes. Runs of tiny jobs that come together share a turn. */
export class FirstTurns {
  readonly #cost: Pick<JobCost, 'of'>;
  #runs = 0;
  #turn = 0;
  #lastSlice = -1;

  constructor(cost: Pick<JobCost, 'of'>) {
    this.#cost = cost;
  }

  /** `serial` counts the origin's runs of all classes. Runs with the same `slice` will be placed together. */
  next(serial: number, slice: number): number {
    const taken = turnsTaken(this.#runs++, this.#cost);
    if (taken === 1) this.#turn = serial;
    else this.#turn = slice === this.#lastSlice ? this.#turn + taken : Math.floor(this.#turn) + 1;
    this.#lastSlice = slice;
    return Math.floor(this.#turn);
  }
}

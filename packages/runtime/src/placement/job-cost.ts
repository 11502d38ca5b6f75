/**
 * Room on a node is counted in whole units. A slot holds about 10 ms of work, which hides a round
 * trip. So a job of 10 ms or more, or of unknown length, fills a slot, and tiny ones go in thousands.
 */
export const SLOT_COST = 2048;
const SLOT_MS = 10;
const SLOT_BYTES = 4 * 2 ** 20;

/** What jobs of one task class have been taking. */
export class JobCost {
  #units = SLOT_COST;
  #measured = false;

  of(argBytes: number): number {
    return Math.min(SLOT_COST, this.#units + Math.floor((argBytes * SLOT_COST) / SLOT_BYTES));
  }

  /** It rises at once and falls by steps, since sending too much ahead costs more than too little. */
  observe(ms: number, valueBytes: number): void {
    const share = ms / SLOT_MS + valueBytes / SLOT_BYTES;
    const units = Math.max(1, Math.min(SLOT_COST, Math.ceil(share * SLOT_COST) || 1));
    this.#units = this.#measured ? Math.max(units, this.#units >> 1) : units;
    this.#measured = true;
  }

  /** Jobs that were sent ahead had to wait, so the estimate no longer holds. */
  doubt(): void {
    this.#units = SLOT_COST;
    this.#measured = false;
  }
}

/**
 * Room on a node is counted in whole units. A slot holds about 10 ms of work, which hides a short round
 * trip. So a job of 10 ms or more, or of unknown length, fills a slot, and tiny ones go in thousands.
 * On a distant node a slot also holds the work of one round trip.
 */
export const SLOT_COST = 2048;
const SLOT_MS = 10;
const SLOT_BYTES = 4 * 2 ** 20;
/** An argument smaller than this adds nothing to its job's cost. */
export const BYTES_PER_UNIT = SLOT_BYTES / SLOT_COST;
/** Up to this, the round trip is already allowed for. */
const SHORT_ROUND_TRIP_MS = 2;
/** Round trips vary, and what is measured is the shortest. */
const ROUND_TRIP_MARGIN = 1.25;
/** A job that takes longer than so many round trips loses little to one, and a job sent behind it would wait long. */
const LONGEST_JOB_IN_ROUND_TRIPS = 4;

/** What jobs of one task class have been taking. */
export class JobCost {
  #units = SLOT_COST;
  /** The part of that which is for their values. */
  #valueUnits = 0;
  /** `undefined` until it has been measured. */
  #ms: number | undefined;

  of(argBytes: number, roundTripMs = 0): number {
    const units = roundTripMs > SHORT_ROUND_TRIP_MS ? this.#unitsAt(roundTripMs) : this.#units;
    return argBytes < BYTES_PER_UNIT ? units : Math.min(SLOT_COST, units + Math.floor(argBytes / BYTES_PER_UNIT));
  }

  /** It rises at once and falls by steps, since sending too much ahead costs more than too little. */
  observe(ms: number, valueBytes: number): void {
    const share = ms / SLOT_MS + valueBytes / SLOT_BYTES;
    const units = Math.max(1, Math.min(SLOT_COST, Math.ceil(share * SLOT_COST) || 1));
    this.#units = this.#ms === undefined ? units : Math.max(units, this.#units >> 1);
    this.#valueUnits = Math.floor(valueBytes / BYTES_PER_UNIT);
    this.#ms = Math.max(ms, (this.#ms ?? 0) / 2);
  }

  /** Jobs that were sent ahead had to wait, so the estimate no longer holds. */
  doubt(): void {
    this.#units = SLOT_COST;
    this.#ms = undefined;
  }

  #unitsAt(roundTripMs: number): number {
    if (this.#ms === undefined || this.#ms > LONGEST_JOB_IN_ROUND_TRIPS * roundTripMs) return this.#units;
    const nearby = Math.max(this.#ms, SLOT_MS);
    const distant = nearby + ROUND_TRIP_MARGIN * (roundTripMs - SHORT_ROUND_TRIP_MS);
    return Math.max(this.#valueUnits, Math.ceil((this.#units * nearby) / distant));
  }
}

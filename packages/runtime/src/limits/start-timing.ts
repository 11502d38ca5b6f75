/** The least time that an executor gets to start a job in, and the round trips that it gets on top. */
const SHORTEST_WINDOW = 10;
const ROUND_TRIPS = 2;
/** Of `per`, less what the messages of a start take anyway. */
const AVERAGE_MARGIN = 0.06;
const MESSAGES_MS = 4;
/** Of `per`: what a start gets on top, while those before it have needed less than the average. */
const EXTRA_MARGIN = 0.25;
const LONGEST_MARGIN = 1000;
/** How long before its permit is free a job is sent, on top of a round trip. */
export const LEAD = 3;
const FORGETTING = 0.9;

/** In ms from the moment at which a job is allowed to start. */
export interface StartTimes {
  /** It may start until then. */
  readonly window: number;
  /** It counts as starting then, unless it ends sooner. */
  readonly margin: number;
}

/**
 * Times the starts under a rate limit. A job's request reaches its server some time after the start, and that time
 * varies, so the surest moment to count is the job's end. Waiting for that wastes the limit, so it is rationed.
 */
export class StartTiming {
  /** How long before its permit is free a job is sent, so that it is ready by then. */
  leadMs = 0;
  /** How long permissions have lately taken to reach executors, where that was too long. */
  #lateMs = 0;
  /** By how much the margins so far have exceeded the average, in all. */
  #overspentMs = 0;

  next(per: number, permits: number, roundTripMs: number, lateMs: number): StartTimes {
    const travel = ROUND_TRIPS * roundTripMs;
    const average = Math.max(0, Math.min(LONGEST_MARGIN, AVERAGE_MARGIN * per - MESSAGES_MS - travel));
    const most = Math.min(LONGEST_MARGIN, EXTRA_MARGIN * per);
    const extra = Math.max(0, Math.min(most, permits * most - this.#overspentMs));
    this.leadMs = Math.min(per / 4, LEAD + roundTripMs);
    this.#overspentMs += extra;
    this.#lateMs = Math.max(this.#lateMs, lateMs);
    const margin = average + extra;
    const window = Math.max(margin, SHORTEST_WINDOW + travel, 2 * this.#lateMs);
    this.#lateMs *= FORGETTING;
    return { window, margin };
  }

  endedAfter(ms: number, { margin }: StartTimes): void {
    this.#overspentMs = Math.max(0, this.#overspentMs - Math.max(0, margin - ms));
  }
}

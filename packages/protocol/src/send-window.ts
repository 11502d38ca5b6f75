const SMALLEST = 4 * 1024;
const INITIAL = 16 * 1024;
/** It keeps the broker from dropping a blocked receiver as a slow consumer. */
const LARGEST = 8 * 2 ** 20;
/** A long path may hold more: as much as fills a gigabit link, up to this. */
const LARGEST_ON_LONG_PATH = 32 * 2 ** 20;
const GIGABIT_BYTES_PER_MS = 125_000;
const FASTEST_GROWTH = 4;
/** How long the sender's bytes may queue on the path. Heartbeats wait behind them. */
const QUEUE_MS = 250;
const LONGEST_ROUND_TRIP_MS = 1500;
/** How long a trip may become while the window is still looking for the path's limit. */
const SEARCH_TRIP_MS = 1000;
const EXPIRY_MS = 2000;

/**
 * How many bytes a sender may have on their way: enough to fill the path, and a short queue besides.
 *
 * Sockets and the broker would take megabytes more without complaint, and on a slow link every heartbeat would then
 * wait for them. So, as in TCP Vegas, the window follows delay and not loss. Senders that share a link all see its
 * queue, and so share the allowance.
 */
export class SendWindow {
  #bytes = INITIAL;
  #shortestTrip: number | undefined;
  #shortestOutward = Number.POSITIVE_INFINITY;
  #measuredAt = 0;

  get bytes(): number {
    return this.#bytes;
  }

  /** Without queueing. 0 until it has been measured. */
  get roundTripMs(): number {
    return this.#shortestTrip ?? 0;
  }

  /**
   * Something was acknowledged. When it was sent, `bytesOnWire` were on their way, itself included. `outwardMs` is from
   * then until it arrived, by the receiver's clock, which may be off by any steady amount.
   */
  delivered(bytesOnWire: number, sentAt: number, now: number, outwardMs?: number): void {
    const trip = Math.max(now - sentAt, Number.EPSILON);
    const known = this.#shortestTrip ?? trip;
    // Trips that stay long with little on the wire show a longer path, as after a move to another server.
    const drift = bytesOnWire < 2 * SMALLEST ? (Math.min(trip, LONGEST_ROUND_TRIP_MS) - known) / 8 : 0;
    const shortest = Math.min(known + drift, trip, LONGEST_ROUND_TRIP_MS);
    const queued = this.#outwardQueue(trip - shortest, outwardMs);
    // Until a queue shows, the path may hold far more. At worst the trip grows as much as the window does.
    const base = trip < shortest * 1.25 ? SEARCH_TRIP_MS : trip - queued;
    const target = QUEUE_MS + Math.min(LONGEST_ROUND_TRIP_MS, Math.max(shortest, base));
    const factor = Math.min(FASTEST_GROWTH, target / trip);
    // A quick trip with little on the wire says nothing against a larger window.
    const wanted =
      factor < 1 ? Math.min(this.#bytes, bytesOnWire * factor) : Math.max(this.#bytes, bytesOnWire * factor);
    const largest = Math.min(LARGEST_ON_LONG_PATH, Math.max(LARGEST, shortest * GIGABIT_BYTES_PER_MS));
    this.#bytes = Math.max(SMALLEST, Math.min(largest, wanted));
    this.#shortestTrip = shortest;
    if (bytesOnWire * 2 * FASTEST_GROWTH >= this.#bytes) this.#measuredAt = now;
  }

  /** Call it before sending more. A window that has not been put to use lately starts again, as the path may have changed. */
  expire(now: number): void {
    if (now - this.#measuredAt > EXPIRY_MS + this.roundTripMs) this.#bytes = Math.min(this.#bytes, INITIAL);
  }

  /** How much of `queuedMs` was on the way out. The rest was behind the other side's data, and is no reason to slow. */
  #outwardQueue(queuedMs: number, outwardMs: number | undefined): number {
    if (outwardMs === undefined) return queuedMs;
    // The way out cannot have queued for longer than the whole trip did, which corrects for clocks that drift.
    this.#shortestOutward = Math.max(outwardMs - queuedMs, Math.min(this.#shortestOutward, outwardMs));
    return outwardMs - this.#shortestOutward;
  }
}

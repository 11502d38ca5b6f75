import type { Clock } from '@rekindle/core';
import { Fifo } from '@rekindle/protocol';

/** A connection's link to the broker. */
export interface LinkSpeed {
  /** Each way. */
  readonly bitsPerSecond: number;
  readonly roundTripMs: number;
}

/** What NATS and TCP add to a message. */
const OVERHEAD_BYTES = 80;

/** One direction of a link. Messages take turns on it, and arrive in order even if its speed changes. */
export class Wire {
  readonly #clock: Clock;
  #underWay = new Fifo<{ readonly at: number; readonly arrive: () => void }>();
  #timer: unknown;
  #freeAt = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get isEmpty(): boolean {
    return this.#underWay.size === 0;
  }

  carry(speed: LinkSpeed | undefined, bytes: number, arrive: () => void): void {
    const sendingMs = speed ? ((bytes + OVERHEAD_BYTES) * 8000) / speed.bitsPerSecond : 0;
    this.#freeAt = Math.max(this.#freeAt, this.#clock.now()) + sendingMs;
    this.#underWay.push({ at: this.#freeAt + (speed?.roundTripMs ?? 0) / 2, arrive });
    this.#awaitNext();
  }

  /** Loses all that is on its way. */
  clear(): void {
    if (this.#timer !== undefined) this.#clock.clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#underWay = new Fifo();
    this.#freeAt = 0;
  }

  #awaitNext(): void {
    const next = this.#underWay.at(0);
    if (!next || this.#timer !== undefined) return;
    this.#timer = this.#clock.setTimeout(
      () => {
        this.#timer = undefined;
        this.#underWay.shift();
        this.#awaitNext();
        next.arrive();
      },
      Math.max(0, next.at - this.#clock.now()),
    );
  }
}

import type { Stream } from './stream.js';

const KEY = 'clock';
const REUSE_MS = 10_000;

/** The servers' wall clock. A 2.9 server tells it only by stamping an entry, so this writes one and removes it. */
export class BrokerClock {
  readonly #stream: Stream;
  #reading: { readonly offset: Promise<number>; readonly wall: number; readonly steady: number } | undefined;

  constructor(stream: Stream) {
    this.#stream = stream;
  }

  async now(): Promise<number> {
    const reading = this.#usableReading() ?? { offset: this.#measure(), wall: Date.now(), steady: performance.now() };
    this.#reading = reading;
    try {
      return Math.round((await reading.offset) + performance.now());
    } catch (error) {
      this.#reading = undefined;
      throw error;
    }
  }

  /** The steady clock stops while a machine sleeps, which shows as a difference from the wall clock. */
  #usableReading() {
    if (!this.#reading) return undefined;
    const age = performance.now() - this.#reading.steady;
    return age < REUSE_MS && Math.abs(Date.now() - this.#reading.wall - age) < 100 ? this.#reading : undefined;
  }

  /** From the steady clock. It is behind by the time that the acknowledgement takes. */
  async #measure(): Promise<number> {
    const revision = (await this.#stream.write(KEY, new Uint8Array())) as number;
    const acknowledgedAt = performance.now();
    const storedAt = await this.#stream.timeOf(revision);
    await this.#stream.remove(revision);
    return storedAt - acknowledgedAt;
  }
}

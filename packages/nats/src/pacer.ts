import { Fifo, SendWindow } from '@rekindle/protocol';

/** About a second and a half at 1 Mbit/s, and enough for the largest entry in base64. */
const SMALLEST_WINDOW = 192 * 1024;
const SMALLEST_GUESS = 4096;
const GUESS_DECAY = 0.75;

export interface Paced<TValue> {
  readonly value: TValue;
  /** What the exchange really put on the link, both ways. */
  readonly bytes: number;
}

/**
 * Bounds the bytes that the store's requests and their replies have on the way. Heartbeats share the connection and
 * wait behind them, so a burst of large entries on a slow link would make this process look dead.
 */
export class Pacer {
  readonly #window = new SendWindow();
  readonly #waiting = new Fifo<{ readonly cost: () => number; readonly start: (cost: number) => void }>();
  /** The size to expect of each kind of exchange. */
  readonly #guesses = new Map<string, number>();
  #inFlight = 0;

  /** How many bytes may be on the way. */
  get limit(): number {
    this.#window.expire(performance.now());
    return Math.max(SMALLEST_WINDOW, this.#window.bytes);
  }

  /** Starts `exchange` when `bytes` more fit, in the order of the calls. */
  run<TValue>(bytes: number, exchange: () => Promise<Paced<TValue>>): Promise<TValue> {
    return this.#run(() => bytes, exchange);
  }

  /** For a reply of unknown size. It is taken to be large until replies of that `kind` have been small. */
  runUnsized<TValue>(kind: string, exchange: () => Promise<Paced<TValue>>): Promise<TValue> {
    const guess = (): number => this.#guesses.get(kind) ?? SMALLEST_WINDOW - SMALLEST_GUESS;
    return this.#run(guess, async () => {
      const result = await exchange();
      this.#guesses.set(kind, Math.max(SMALLEST_GUESS, result.bytes, guess() * GUESS_DECAY));
      return result;
    });
  }

  async #run<TValue>(costNow: () => number, exchange: () => Promise<Paced<TValue>>): Promise<TValue> {
    const cost =
      (this.#waiting.size === 0 ? this.#admit(costNow()) : undefined) ??
      (await new Promise<number>((start) => this.#waiting.push({ cost: costNow, start })));
    const [onWire, sentAt] = [this.#inFlight, performance.now()];
    try {
      const { value, bytes } = await exchange();
      // A guess that was too high proves nothing about the link.
      this.#window.delivered(onWire * Math.min(1, bytes / cost), sentAt, performance.now());
      return value;
    } finally {
      this.#inFlight -= cost;
      this.#startWaiting();
    }
  }

  /** Gives the bytes that now count as on the way, if they fit. */
  #admit(bytes: number): number | undefined {
    const cost = Math.ceil(bytes);
    const total = this.#inFlight + cost;
    if (this.#inFlight > 0 && total > SMALLEST_WINDOW && total > this.limit) return undefined;
    this.#inFlight = total;
    return cost;
  }

  #startWaiting(): void {
    for (let next = this.#waiting.at(0); next; next = this.#waiting.at(0)) {
      const cost = this.#admit(next.cost());
      if (cost === undefined) return;
      this.#waiting.shift();
      next.start(cost);
    }
  }
}

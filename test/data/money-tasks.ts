import { GridTask, GridTaskDurable, type JobContext, JobFailoverError, registerType } from 'rekindle';
import { gate } from '../support/trail.js';

export class Money {
  readonly #cents: number;
  constructor(cents: number) {
    this.#cents = cents;
  }
  get cents() {
    return this.#cents;
  }
  plus(other: Money) {
    return new Money(this.#cents + other.cents);
  }
}
registerType(Money, { name: 'money', encode: ({ cents }) => ({ cents }), decode: ({ cents }) => new Money(cents) });

export interface Order {
  prices: Money[];
  fee: Money;
  /** Jobs from this index on wait at the trail's gate. */
  hold?: { from: number; trail: string };
}

/** Adds the fee to each price, and sums them. Its values are so large that the journal gets snapshots. */
@GridTaskDurable()
export class Total extends GridTask {
  shared({ fee, hold }: Order) {
    return { fee, hold };
  }
  split({ prices }: Order) {
    return prices;
  }
  async execute(price: Money, job: JobContext<Omit<Order, 'prices'>>) {
    const { fee, hold } = job.shared;
    if (hold && job.index >= hold.from) await gate(hold.trail, 'gate', job.signal);
    return { due: price.plus(fee), padding: 'x'.repeat(100_000) };
  }
  initial() {
    return new Money(0);
  }
  fold(total: Money, { due }: { due: Money }) {
    return total.plus(due);
  }
}

/** Refuses a price of 1 cent while `picky.refuses` is set. */
export const picky = { refuses: true };

@GridTaskDurable()
export class Picky extends GridTask {
  split(prices: Money[]) {
    return prices;
  }
  execute(price: Money) {
    if (picky.refuses && price.cents === 1) throw new Error('too cheap');
    return price.plus(price);
  }
}

export class Resumed extends GridTask {
  split(price: Money) {
    return [price];
  }
  async execute(price: Money, job: JobContext) {
    const saved = await job.loadCheckpoint<Money>('price');
    if (saved) return saved.plus(price);
    await job.saveCheckpoint('price', price);
    throw new JobFailoverError();
  }
}

class Unregistered {
  cents = 1;
  format() {}
}

/** Job 1 returns what cannot be sent, or only meets that refusal in its own code. */
export class Careless extends GridTask {
  split(how: 'return' | 'progress') {
    return [how, how, how];
  }
  execute(how: 'return' | 'progress', job: JobContext) {
    if (job.index !== 1) return job.index;
    return how === 'return' ? new Unregistered() : job.progress(new Unregistered());
  }
}

import { GridTask, type JobContext } from 'rekindle';

/** Sends each item to a job and back. */
export class Echo extends GridTask {
  split(items: Iterable<unknown> | AsyncIterable<unknown>) {
    return items;
  }
  execute(item: unknown) {
    return item;
  }
}

export class EchoShared extends GridTask {
  shared(value: unknown) {
    return value;
  }
  split() {
    return [0];
  }
  execute(_: number, job: JobContext) {
    return job.shared;
  }
}

class QuotaError extends Error {
  override name = 'QuotaError';
  code = 'E_QUOTA';
  resetsAt = new Date(0);
  retry = () => {};
}

export function nested(depth: number): unknown {
  return Array.from({ length: depth }).reduce((inner) => [inner], 'core');
}

const reused = { index: -1 };

const DEEDS = {
  'throw a custom error': () => {
    throw new QuotaError('over quota', { cause: Object.assign(new RangeError('too many'), { code: 429 }) });
  },
  'throw an aggregate': () => Promise.any([Promise.reject(new TypeError('first'))]),
  'throw an aggregate with a function': () =>
    Promise.any([Promise.reject(Object.assign(new TypeError('first'), { retry() {} }))]),
  'throw a plain object': () => Promise.reject({ reason: 'no seats' }),
  'throw a string': () => Promise.reject('just text'),
  'throw undefined': () => Promise.reject(undefined),
  'throw a cycle': () => {
    const error = new Error('round and round');
    throw Object.assign(error, { cause: error });
  },
  'throw 2 MB': () => Promise.reject(new Error('x'.repeat(2e6))),
  'return a function': () => ({ rows: [{ format: () => {} }] }),
  'return too much': () => new Uint8Array(2 ** 29 + 1),
  'return too deep': () => nested(501),
  'return one object again': (job: JobContext) => Object.assign(reused, { index: job.index }),
};

export type Deed = keyof typeof DEEDS;

export class Does extends GridTask {
  split(deeds: Deed[]) {
    return deeds;
  }
  execute(deed: Deed, job: JobContext) {
    return DEEDS[deed](job);
  }
}

/** Adds up 1 to `count`, and finds how far `split` ever was ahead of `fold`. */
export class RunningSum extends GridTask {
  yielded = 0;
  folded = 0;
  *split(count: number) {
    while (this.yielded < count) yield ++this.yielded;
  }
  execute(number: number) {
    return number;
  }
  initial() {
    return { sum: 0, lead: 0 };
  }
  fold({ sum, lead }: { sum: number; lead: number }, number: number) {
    return { sum: sum + number, lead: Math.max(lead, this.yielded - this.folded++) };
  }
}

import { strictEqual } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { GridTask, GridTaskDurable, GridTaskSpis, type JobContext, JobFailoverError, type JobInput } from 'rekindle';
import { setup } from 'xstate';
import { compute, type Item, work } from './work.js';

export class Work extends GridTask {
  split(items: readonly Item[]): readonly Item[] {
    return items;
  }

  execute(item: Item): unknown {
    return work(item);
  }
}

@GridTaskDurable()
export class DurableWork extends Work {}

export class Sleep extends GridTask {
  split(durations: readonly number[]): readonly number[] {
    return durations;
  }

  execute(ms: number): number | Promise<number> {
    return ms === 0 ? 0 : sleep(ms, ms);
  }
}

/** Like `Sleep`, but it holds its executor's thread, as arithmetic would. */
export class Block extends Sleep {
  override execute(ms: number): number {
    if (ms > 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    return ms;
  }
}

export class Compute extends Sleep {
  override execute(rounds: number): number {
    return compute(rounds);
  }
}

export const isSumUpTo = (count: number) => (sum: number) => strictEqual(sum, (count * (count + 1)) / 2);

/** Sums 1 to n. */
export abstract class Summing extends GridTask {
  *split(count: number): Iterable<number> {
    for (let item = 1; item <= count; item++) yield item;
  }

  initial(): number {
    return 0;
  }

  fold(sum: number, item: number): number {
    return sum + item;
  }
}

export class Sum extends Summing {
  execute(item: number): number {
    return item;
  }
}

@GridTaskSpis({ failoverSpi: 'never' })
export class SumExactlyOnce extends Sum {}

export class SumBySubtasks extends Summing {
  async execute(item: number, job: JobContext): Promise<number> {
    const [square] = await job.execute(Work, [item]);
    return Math.sqrt(square as number);
  }
}

export class SumByMachine extends Summing {
  actor = setup({
    types: { input: {} as JobInput<number>, context: {} as { item: number }, output: {} as number },
  }).createMachine({
    context: ({ input }) => ({ item: input.arg }),
    initial: 'working',
    states: { working: { always: 'done' }, done: { type: 'final' } },
    output: ({ context }) => context.item,
  });
}

export class SumWithCheckpoints extends Summing {
  async execute(item: number, job: JobContext): Promise<number> {
    await job.saveCheckpoint('item', item);
    return item;
  }
}

const SHARED_ITEMS = 6_250_000;

export class SumWithSharedData extends Summing {
  shared(): Float64Array {
    return new Float64Array(SHARED_ITEMS).fill(1);
  }

  execute(item: number, job: JobContext<Float64Array>): number {
    return item * (job.shared[item % SHARED_ITEMS] as number);
  }
}

export class SumAfterFailover extends Summing {
  execute(item: number, job: JobContext): number {
    if (job.attempt === 1) throw new JobFailoverError('Every first attempt fails.');
    return item;
  }
}

import { GridTask, GridTaskDurable, type JobContext, type JobFailure, type JobResult, type TaskClass } from 'rekindle';
import { describe, expect, test } from 'vitest';
import { failureOf } from '../support/grids.js';
import { gate } from '../support/trail.js';
import { halfDone, newPlan, quickGrid, sharedServer } from './harness.js';
import { journalOf, streamInfo } from './raw-store.js';
import { Bulky, type Padded, type Plan, type Step, sumTo, upTo } from './tasks.js';

const newPlace = sharedServer();
const [COUNT, HOLD] = [60, 55];

/** Replaces the owner of a task that has journalled enough for several snapshots. */
async function adoptLate(taskClass: TaskClass, beforeAdoption = () => {}) {
  const place = newPlace();
  const { replaceOwner, starts } = await halfDone(place, taskClass, { count: COUNT, hold: HOLD });
  const compacted = (await journalOf(place, 'task'))[0].serial > 0;
  beforeAdoption();
  const output = await replaceOwner().catch((error) => error);
  expect(starts().slice(0, HOLD)).toEqual(Array(HOLD).fill(1));
  return { compacted, output };
}

class Sum extends Bulky {
  initial() {
    return 0;
  }

  fold(sum: number, { n }: Padded) {
    return sum + n;
  }
}

describe('across a compacted journal a new owner has', () => {
  test('the accumulator, with values in split order', async () => {
    class Listed extends Bulky {
      initial = () => ({ list: [] as number[], set: new Set<number>() });

      fold(seen: { list: number[]; set: Set<number> }, { n }: Padded) {
        return { list: [...seen.list, n], set: seen.set.add(n) };
      }
    }
    const output = { list: upTo(COUNT), set: new Set(upTo(COUNT)) };
    expect(await adoptLate(Listed)).toEqual({ compacted: true, output });
  });

  test('the fields that result() and fold() keep', async () => {
    class Fields extends Sum {
      judged = 0;
      folded = new Map<number, boolean>();

      override result(_: JobResult) {
        this.judged++;
      }

      override fold(sum: number, value: Padded) {
        this.folded.set(value.n, true);
        return super.fold(sum, value);
      }

      finish(sum: number) {
        return [sum, this.judged, this.folded.size];
      }
    }
    expect(await adoptLate(Fields)).toEqual({ compacted: true, output: [sumTo(COUNT), COUNT, COUNT] });
  });

  test('the failures of partial results', async () => {
    class Patchy extends Sum {
      override async execute(step: Step, job: JobContext) {
        if (step.n === 2) throw new RangeError('No second.');
        return super.execute(step, job);
      }

      finish(sum: number, failures: readonly JobFailure[]) {
        return { sum, failures: failures.map(({ index, error }) => [index, error.code, (error.cause as Error).name]) };
      }
    }
    const options = { count: COUNT, hold: HOLD, completed: HOLD - 1, partialResults: true };
    const { replaceOwner } = await halfDone(newPlace(), Patchy, options);
    expect(await replaceOwner()).toEqual({ sum: sumTo(COUNT) - 2, failures: [[1, 'JOB_FAILED', 'RangeError']] });
  });
});

describe('state that cannot be copied keeps the whole journal, and the right answer', () => {
  class Total {
    sum = 0;

    add(n: number) {
      this.sum += n;
      return this;
    }
  }

  class InInstance extends Bulky {
    initial = () => new Total();
    fold = (total: Total, { n }: Padded) => total.add(n);
    finish = ({ sum }: Total) => sum;
  }

  class InPrivateField extends Bulky {
    #sum = 0;
    initial = () => null;
    fold = (_: null, { n }: Padded) => {
      this.#sum += n;
      return null;
    };
    finish = () => this.#sum;
  }

  class InClosure extends Bulky {
    add = Total.prototype.add.bind(new Total());
    initial = () => null;
    fold = (_: null, { n }: Padded) => this.add(n) && null;
    finish = () => this.add(0).sum;
  }

  class InBothPlaces extends Bulky {
    total = { sum: 0 };
    initial = () => this.total;
    fold = (total: { sum: number }, { n }: Padded) => Object.assign(total, { sum: total.sum + n });
    finish = () => this.total.sum;
  }

  test.each([
    ['a field that is the accumulator itself', InBothPlaces],
    ['a class instance as the accumulator', InInstance],
    ['a #private field', InPrivateField],
    ['a function in a field', InClosure],
  ])('%s', async (_, taskClass) => {
    expect(await adoptLate(taskClass)).toEqual({ compacted: false, output: sumTo(COUNT) });
  });
});

describe('a fold that does not repeat itself fails the task', () => {
  const refused = { compacted: true, output: expect.objectContaining({ code: 'NOT_REPEATABLE' }) };

  test('when its accumulator differs', async () => {
    let rate = 1;
    class Converted extends Sum {
      override fold(sum: number, { n }: Padded) {
        return sum + n * rate;
      }
    }
    expect(await adoptLate(Converted, () => rate++)).toEqual(refused);
  });

  test('when a field differs', async () => {
    let outside = 0;
    class Counted extends Sum {
      count = 0;

      override fold(sum: number, value: Padded) {
        this.count = ++outside;
        return super.fold(sum, value);
      }

      finish() {
        return this.count;
      }
    }
    const asInNewProcess = () => {
      outside = 0;
    };
    expect(await adoptLate(Counted, asInNewProcess)).toEqual(refused);
  });

  test('when split changes a job that the journal no longer holds', async () => {
    let first = 1;
    class Fickle extends Sum {
      override *split(plan: Plan) {
        yield* super.split(plan).map((step, at) => (at === 0 ? { ...step, n: first } : step));
      }
    }
    const { replaceOwner } = await halfDone(newPlace(), Fickle, { count: COUNT, hold: HOLD });
    first++;
    expect((await failureOf(replaceOwner())).code).toBe('NOT_REPEATABLE');
  });
});

test('a task whose window fills while a snapshot is written goes on', async () => {
  const { grid, addNode } = await quickGrid(newPlace(), [Sum]);
  await addNode();
  expect(await grid.execute(Sum, newPlan(200).plan, { window: 2, timeout: 20_000 })).toBe(sumTo(200));
});

test('the storage of a large fold task stays flat, and its new owner folds only the last of it again', async () => {
  const [count, stops] = [300_000, [100_000, 299_000]];
  const { trail } = newPlan(0);
  let folds = 0;
  @GridTaskDurable()
  class Many extends GridTask {
    *split() {
      for (let n = 1; n <= count; n++) yield n;
    }

    execute(n: number, job: JobContext) {
      const stop = stops.findLast((at) => at < n && n <= at + 2);
      return stop ? gate(trail.path, String(stop), job.signal).then(() => n) : n;
    }

    initial = () => 0;

    fold(sum: number, n: number) {
      folds++;
      return sum + n;
    }
  }
  const place = newPlace();
  const { grid, addNode } = await quickGrid(place, [Many], { failureDetectionTimeout: 2000 });
  const owner = await addNode();
  const task = grid.submit(Many, undefined, { detach: true, window: 4096 });
  for (const stop of stops) {
    await expect.poll(() => task.progress.completed).toBeGreaterThanOrEqual(stop);
    // Without compaction the journal would pass 3 MB.
    expect((await streamInfo(place, 'lasting')).state.bytes).toBeLessThan(1_500_000);
    if (stop === stops.at(-1)) await owner.kill();
    trail.open(String(stop));
  }
  await addNode();
  expect(await task.result).toBe(sumTo(count));
  expect(folds).toBeLessThan(count + 80_000);
});

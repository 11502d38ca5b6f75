import { expect, test } from 'vitest';
import { mostAtOnce, mostWithin } from './measures.js';
import { endless, virtualGrid } from './virtual-grid.js';

const ignore = () => {};
const times = <TItem>(length: number, item: TItem) => Array.from({ length }, () => item);

/** Starts endless runs, so many on each origin, and gives their tags. */
async function contend(grid: Awaited<ReturnType<typeof virtualGrid>>, runs: number[], options: object, ms: number[]) {
  const tags: string[] = [];
  for (const count of runs) {
    const origin = await grid.addOrigin();
    for (let run = 0; run < count; run++) {
      const tag = `run ${tags.length}`;
      origin.map(grid.Works, endless({ tag, ms: ms[tags.length % ms.length] }), options).catch(ignore);
      tags.push(tag);
    }
  }
  return tags;
}

function expectEven(amounts: number[], tolerance: number) {
  const mean = amounts.reduce((a, b) => a + b) / amounts.length;
  for (const amount of amounts) expect(Math.abs(amount / mean - 1), String(amounts)).toBeLessThan(tolerance);
}

test.each([
  { jobs: 50, per: 1000, runs: [2, 1], lasts: 15_000 },
  { jobs: 5, per: 100, runs: [1, 1], lasts: 8000 },
  { jobs: 1, per: 50, runs: [1, 3, 1], lasts: 30_000 },
  { jobs: 2, per: 3000, runs: [1, 1, 1], lasts: 100_000 },
])('$jobs starts in $per ms are kept to, used and shared among $runs runs', async ({ jobs, per, runs, lasts }) => {
  const grid = await virtualGrid();
  const tags = await contend(grid, runs, { rateLimit: { key: 'api', jobs, per } }, [80]);
  await grid.clock.advance(lasts);
  expect(mostWithin(grid.startsOf(), per)).toBe(jobs);
  expect(grid.startsOf().length).toBeGreaterThanOrEqual((0.9 * jobs * lasts) / per);
  expectEven(
    tags.map((tag) => grid.startsOf(tag).length),
    0.2,
  );
});

test.each([
  { jobs: 6, runs: [2, 1], lasts: 8000 },
  { jobs: 1, runs: [1, 2], lasts: 30_000 },
  { jobs: 4, runs: [2], lasts: 4000 },
])('$jobs at once are kept to, used and shared among $runs runs of unlike jobs', async ({ jobs, runs, lasts }) => {
  const grid = await virtualGrid();
  const tags = await contend(grid, runs, { concurrencyLimit: { key: 'db', jobs } }, jobs > 1 ? [40, 200] : [60]);
  await grid.clock.advance(lasts);
  const spans = grid.spans.map((span) => ({ ...span, to: Math.min(span.to, grid.clock.now()) }));
  const busy = tags.map((tag) => spans.reduce((ms, span) => ms + (span.tag === tag ? span.to - span.from : 0), 0));
  expect(mostAtOnce(spans)).toBe(jobs);
  expect(busy.reduce((a, b) => a + b)).toBeGreaterThan(0.9 * jobs * lasts);
  expectEven(busy, 0.2);
});

test('what a caller of one job at a time does not need goes to the others, and it is not kept waiting', async () => {
  const grid = await virtualGrid();
  const options = { concurrencyLimit: { key: 'db', jobs: 10 } };
  await contend(grid, [1], options, [50]);
  const caller = await grid.addOrigin();
  const from = grid.clock.now();
  for (let call = 0; call < 10; call++) await grid.clock.until(caller.call(grid.Works, { ms: 300 }, options));
  const lasted = grid.clock.now() - from;
  const busy = grid.spans.reduce((ms, span) => ms + Math.min(span.to, grid.clock.now()) - span.from, 0);
  expect(lasted).toBeLessThan(10 * (300 + 60));
  expect(busy).toBeGreaterThan(0.9 * 10 * lasted);
});

test('requests that short jobs make after a varying delay keep to the rate too', async () => {
  const grid = await virtualGrid();
  const jobs = Array.from({ length: 200 }, (_, at) => ({ ms: at < 20 || (at > 100 && at % 17 === 0) ? 250 : 5 }));
  const origin = await grid.addOrigin();
  await grid.clock.until(origin.map(grid.Works, jobs, { rateLimit: { key: 'api', jobs: 20, per: 1000 } }), {
    limit: 10_000,
  });
  expect(
    mostWithin(
      grid.spans.map(({ to }) => to),
      1000,
    ),
  ).toBe(20);
});

test('a task with both limits gets its turn between tasks that each use up one of them', async () => {
  const grid = await virtualGrid();
  const concurrencyLimit = { key: 'api', jobs: 2 };
  const rateLimit = { key: 'api', jobs: 2, per: 100 };
  await contend(grid, [1], { concurrencyLimit }, [33]);
  await contend(grid, [1], { rateLimit }, [33]);
  const origin = await grid.addOrigin();
  const both = origin.map(grid.Works, times(10, { ms: 10 }), { concurrencyLimit, rateLimit });
  expect(await grid.clock.until(both, { limit: 5000 })).toHaveLength(10);
});

test('a limited task gets a slot between long jobs that have no limit', async () => {
  const grid = await virtualGrid({ nodes: 1, concurrency: 1 });
  const origin = await grid.addOrigin();
  origin.map(grid.Works, endless({ ms: 5000 })).catch(ignore);
  await grid.clock.advance(10);
  const limited = origin.call(grid.Works, {}, { rateLimit: { key: 'api', jobs: 1, per: 100 } });
  expect(await grid.clock.until(limited, { limit: 21_000 })).toBe(1);
});

test('a job that waits for a limit holds no slot and spends no jobTimeout', async () => {
  const grid = await virtualGrid({ nodes: 1, concurrency: 1 });
  const origin = await grid.addOrigin();
  const limited = origin.map(grid.Works, times(3, {}), {
    rateLimit: { key: 'api', jobs: 1, per: 5000 },
    jobTimeout: 50,
    id: 'slow',
  });
  await grid.clock.advance(100);
  await grid.clock.until(origin.call(grid.Works, {}), { limit: 10 });
  expect(await grid.clock.until(origin.admin.task('slow'))).toMatchObject({
    waitsFor: 'The rateLimit "api".',
  });
  expect(await grid.clock.until(limited)).toEqual([1, 1, 1]);
});

test('short jobs use 90% of a concurrency limit, though a round trip takes a tenth of their time', async () => {
  const grid = await virtualGrid();
  await contend(grid, [1, 1], { concurrencyLimit: { key: 'db', jobs: 8 } }, [5]);
  await grid.clock.advance(1000);
  expect(mostAtOnce(grid.spans)).toBe(8);
  const from = grid.clock.now() - 500;
  expect(grid.startsOf().filter((at) => at > from).length).toBeGreaterThanOrEqual(0.9 * 8 * 100);
});

test('a job that stands by behind one that turns out to be long gives its slot back', async () => {
  const grid = await virtualGrid({ nodes: 1, concurrency: 2 });
  const origin = await grid.addOrigin();
  const jobs = [...times(5, { ms: 2 }), { ms: 1000, tag: 'long' }, ...times(3, { ms: 2 })];
  const limited = origin.map(grid.Works, jobs, { concurrencyLimit: { key: 'db', jobs: 1 }, jobTimeout: 1010 });
  await grid.clock.advance(200);
  expect(grid.spans.at(-1)?.tag).toBe('long');
  await grid.clock.until(origin.call(grid.Works, { tag: 'other' }), { limit: 10 });
  expect(await grid.clock.until(limited)).toEqual(times(9, 1));
});

test('retries, backups and the jobs of a broadcast count', async () => {
  const grid = await virtualGrid();
  const origin = await grid.addOrigin();
  const rateLimit = { key: 'api', jobs: 1, per: 500 };
  const all = Promise.all([
    origin.map(grid.Retries, times(3, { throws: {} }), { rateLimit }),
    origin.call(grid.Works, { tag: 'slow', ms: 9000 }, { rateLimit, backupAfter: 100 }),
    origin.broadcast(grid.Works, {}, { rateLimit }),
  ]);
  await grid.clock.until(all);
  expect([grid.startsOf().length, grid.startsOf('slow').length]).toEqual([10, 2]);
  expect(mostWithin(grid.startsOf(), 500)).toBe(1);
});

test("an error's retryAfter holds back its key on every origin, and no other key", async () => {
  const grid = await virtualGrid();
  const rateLimit = { key: 'api', jobs: 10, per: 100 };
  await contend(grid, [1], { concurrencyLimit: { key: 'api', jobs: 1 } }, [20]);
  const origin = await grid.addOrigin();
  origin
    .map(grid.Works, endless({ tag: 'other', ms: 100 }), { rateLimit: { ...rateLimit, key: 'other' } })
    .catch(ignore);
  await grid.clock.advance(200);
  // The default policy fails the task, and its origin then leaves.
  await grid.clock.until(origin.call(grid.Works, { throws: { retryAfter: 8000 } }, { rateLimit }).catch(ignore));
  const at = grid.clock.now();
  await grid.clock.advance(1000);
  await grid.clock.until(origin.stop());
  const late = await grid.addOrigin();
  late.call(grid.Works, { tag: 'late' }, { rateLimit });
  await grid.clock.advance(9000);
  const startsAfter = (tag: string) => grid.startsOf(tag).filter((time) => time > at + 2)[0]! - at;
  expect(startsAfter('other')).toBeLessThan(200);
  for (const tag of ['run 0', 'late']) expect(startsAfter(tag)).toBeGreaterThanOrEqual(7999);
  expect(startsAfter('run 0')).toBeLessThan(8100);
});

test('a long window outlasts the processes that used it, and then leaves nothing stored', async () => {
  const grid = await virtualGrid({ nodes: 1 });
  const rateLimit = { key: 'quota', jobs: 42, per: 120_000 };
  const run = async (jobs: number, options: object = { rateLimit }) => {
    const origin = await grid.addOrigin();
    await grid.clock.until(origin.map(grid.Works, times(jobs, {}), options));
    return origin;
  };
  for (let process = 0; process < 20; process++) await grid.clock.until((await run(2)).stop());
  expect(grid.clock.now()).toBeLessThan(2000);
  expect((await grid.store.last('lasting', 'limit.quota'))!.data.length).toBeLessThan(2000);
  await grid.clock.advance(60_000);
  await grid.clock.until((await run(4)).stop());
  const starts = grid.startsOf();
  expect(mostWithin(starts, 120_000)).toBe(42);
  expect([starts[41]! < 63_000, starts[43]! < 128_000]).toEqual([true, true]);

  await grid.clock.advance(125_000);
  await run(1, { concurrencyLimit: { key: 'any', jobs: 1 } });
  await grid.clock.advance(3000);
  expect(await grid.store.keys('lasting', 'limit')).toEqual([]);
});

test('a holder that dies in a long window takes with it only a few times what it had used', async () => {
  const grid = await virtualGrid();
  const rateLimit = { key: 'quota', jobs: 100, per: 3_600_000 };
  const [first, second] = [await grid.addOrigin(), await grid.addOrigin()];
  first.map(grid.Works, times(3, { ms: 1000 }), { rateLimit });
  await grid.clock.advance(100);
  first.host.kill();
  second.map(grid.Works, endless({}), { rateLimit }).catch(ignore);
  await grid.clock.advance(10_000);
  expect(grid.spans.length).toBeGreaterThan(90);
  expect(grid.spans.length).toBeLessThanOrEqual(100);
});

test.each(['kill', 'freeze'])("after a %s, an origin's share returns within the detection time", async (fault) => {
  const grid = await virtualGrid();
  const options = { concurrencyLimit: { key: 'db', jobs: 2 } };
  const [first, second] = [await grid.addOrigin(), await grid.addOrigin()];
  const long = first.map(grid.Works, times(2, { ms: 50_000 }), options);
  await grid.clock.advance(1100);
  const waiting = second.map(grid.Works, times(2, { tag: 'waiting', ms: 10 }), options);
  first.host[fault]();
  await grid.clock.until(waiting, { limit: 5000 });
  first.host.thaw();
  if (fault === 'freeze') expect(await grid.clock.until(long)).toEqual([2, 2]);
  expect(mostAtOnce(grid.spans)).toBe(2);
});

test.each(['is killed', 'stops'])(
  "when a durable task's owner %s, its attempts run on and still count",
  async (how) => {
    const grid = await virtualGrid();
    const options = { concurrencyLimit: { key: 'db', jobs: 3 } };
    const [owner, other] = [await grid.addOrigin(), await grid.addOrigin()];
    const jobs = [12_000, 14_000, 16_000, 100, 100].map((ms) => ({ tag: 'stored', ms }));
    owner.map(grid.Stored, jobs, { ...options, id: 'task' }).catch(ignore);
    await grid.clock.advance(1000);
    const waiting = other.map(grid.Works, times(20, { tag: 'other', ms: 100 }), options);
    await grid.clock.advance(1000);
    if (how === 'stops') await grid.clock.until(owner.stop());
    else owner.host.kill();
    const task = await grid.clock.until<any>(other.attach('task'));
    expect(await grid.clock.until(task.result)).toEqual([1, 1, 1, 1, 1]);
    await grid.clock.until(waiting);
    expect(grid.startsOf('stored')).toHaveLength(5);
    expect(mostAtOnce(grid.spans)).toBe(3);
    const [firstEnd, nextStart] = [grid.spans[0]!.to, grid.spans[3]!.from];
    expect(nextStart - firstEnd).toBeLessThan(600);
  },
);

test('one key cannot have two limits at once, here or elsewhere, and can have another later', async () => {
  const grid = await virtualGrid();
  const limitOf = (jobs: number) => ({ rateLimit: { key: 'api', jobs, per: 100 } });
  const [first, second] = [await grid.addOrigin(), await grid.addOrigin()];
  const running = first.call(grid.Works, { ms: 3000 }, limitOf(5));
  await grid.clock.advance(10);
  for (const origin of [first, second]) {
    await expect(grid.clock.until(origin.call(grid.Works, {}, limitOf(9)))).rejects.toMatchObject({
      code: 'INVALID_OPTION',
      message: expect.stringContaining(
        '"api" is given as 9 jobs per 100 ms, but a running task has it as 5 jobs per 100 ms',
      ),
    });
  }
  expect(await grid.clock.until(running)).toBe(1);
  expect(await grid.clock.until(second.call(grid.Works, {}, limitOf(9)))).toBe(1);
  second.call(grid.Works, { ms: 60_000 }, limitOf(7));
  await grid.clock.advance(10);
  second.host.kill();
  expect(await grid.clock.until(first.call(grid.Works, {}, limitOf(2)), { limit: 5000 })).toBe(1);
});

test('a node removes the record that the last origin of a key has left', async () => {
  const grid = await virtualGrid({ nodes: 1 });
  const origin = await grid.addOrigin();
  await grid.clock.until(origin.call(grid.Works, {}, { rateLimit: { key: 'quota', jobs: 1, per: 40_000 } }));
  await grid.clock.until(origin.stop());
  await grid.clock.advance(35_000);
  expect(await grid.store.keys('lasting', 'limit')).toEqual(['limit.quota']);
  await grid.clock.advance(30_000);
  expect(await grid.store.keys('lasting', 'limit')).toEqual([]);
});

import { fileURLToPath } from 'node:url';
import { GridTask } from 'rekindle';
import { expect, test } from 'vitest';
import type { AnyActorRef } from 'xstate';
import { gridsServing } from '../jobs/served-grids.js';
import { compiled } from '../support/compiled.js';
import { testGrid } from '../support/grids.js';
import { startNatsServer } from '../support/nats-server.js';
import { startProcess } from '../support/processes.js';
import { Echo, RunningSum } from './tasks.js';

const serve = await gridsServing(await compiled('./tasks.ts', import.meta.url));
const HEAP_PROBE = fileURLToPath(await compiled('./heap-probe.ts', import.meta.url));

test('a generator of 100,000 is never more than the window ahead of its running sum', async () => {
  const grid = await serve();
  const { sum, lead } = await grid.execute(RunningSum, 100_000, { window: 64 });
  expect(sum).toBe(5_000_050_000);
  expect(lead).toBeLessThanOrEqual(64);
});

/** An endless task whose first job never ends, so that no later value can be folded. */
class Stuck extends GridTask {
  *split(bytes: number) {
    for (let index = 0; ; index++) yield { index, bytes };
  }
  execute({ index, bytes }: { index: number; bytes: number }) {
    return index === 0 ? new Promise<never>(() => {}) : 'x'.repeat(bytes);
  }
  initial() {
    return 0;
  }
  fold(count: number) {
    return count + 1;
  }
}

test.each([
  ['by their number', 1, { window: 50 }, 50, 50],
  ['by their bytes', 2 ** 24, {}, 17, 24],
])('values that wait for an earlier one hold split back, %s', async (_, bytes, options, least, most) => {
  const grid = await testGrid({ tasks: [Stuck, Echo], isolation: 'inline', nodes: 1, concurrency: 2, abortGrace: 0 });
  const task = grid.submit(Stuck, bytes, options);
  await expect.poll(() => task.progress.created >= least && task.progress.created - task.progress.completed).toBe(1);
  expect(await grid.execute(Echo, [1, 2, 3])).toEqual([1, 2, 3]);
  expect(task.progress.created).toBeLessThanOrEqual(most);
});

test('a slow reader of results holds an async generator back, which a cancel then closes', async () => {
  const grid = await serve();
  const source = { yielded: 0, closed: false };
  async function* endless() {
    try {
      for (;;) yield source.yielded++;
    } finally {
      source.closed = true;
    }
  }
  const task = grid.submit(Echo, endless(), { window: 20 });
  let read = 0;
  for await (const _ of task.results()) {
    await grid.execute(Echo, [0]);
    expect(source.yielded - ++read).toBeLessThanOrEqual(20);
    if (read === 60) break;
  }
  task.cancel();
  await expect.poll(() => source.closed).toBe(true);
});

test('live job actors are bounded by the window, and none outlasts the task', async () => {
  const live = new Set<AnyActorRef>();
  let made = 0;
  let most = 0;
  const grid = await serve({
    inspect(event) {
      const actor = event.actorRef as AnyActorRef;
      if (event.type === '@xstate.actor' && live.add(actor)) made++;
      if (event.type === '@xstate.snapshot' && event.snapshot.status !== 'active') live.delete(actor);
      most = Math.max(most, live.size);
    },
  });
  await grid.execute(RunningSum, 10_000, { window: 64 });
  const taskActors = 1;
  expect(made).toBe(10_000 + taskActors);
  expect(most).toBeLessThanOrEqual(64 + taskActors);
  expect(live.size).toBe(0);
});

test('folded values are released, and the heap returns to its baseline after a task', async () => {
  const server = await startNatsServer({ jetstream: false });
  const { stdout, stderr } = await startProcess(['--expose-gc', HEAP_PROBE, server.url]).exited;
  expect(stderr).toBe('');
  // The values of one task take 40 MB in all, and the jobs of the other at least 10 MB.
  const { during, after } = JSON.parse(stdout);
  expect(during).toBeLessThan(10e6);
  expect(after).toBeLessThan(4e6);
});

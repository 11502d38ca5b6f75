import { randomBytes } from 'node:crypto';
import { GridTask, GridTaskDurable } from 'rekindle';
import { expect, test } from 'vitest';
import { capturedLog } from '../access/captured-log.js';
import { streamsOn } from '../ports/fixtures.js';
import { failureOf, testGrid, testProxy, testServer } from '../support/grids.js';
import { newPlan } from './harness.js';
import { Numbers } from './tasks.js';

test('a submit that JetStream will never take is rejected with the cause', async () => {
  const { url } = await testServer();
  await (await streamsOn(url)).add({ name: 'AUDIT', subjects: ['rekindle.*.store.>'] });
  const task = (await testGrid({ servers: url })).submit(Numbers, newPlan(1).plan);
  for (const attempt of [task.accepted, task.result]) {
    expect(await failureOf(attempt)).toMatchObject({
      code: 'STORE_REFUSED',
      message: expect.stringMatching(/overlap/),
    });
  }
});

test('a submit that waits for the store says so once, and is accepted when it returns', async () => {
  const server = await testServer();
  const { logger, entries } = capturedLog();
  const grid = await testGrid({ servers: server.url, logger });
  await server.kill();
  const task = grid.submit(Numbers, newPlan(1).plan, { detach: true });
  task.result.catch(() => {});
  const warnings = () => entries.filter(({ msg }) => msg === 'waiting for the store');
  await expect.poll(warnings).not.toEqual([]);
  await server.restart();
  await task.accepted;
  expect(warnings()).toMatchObject([{ reason: expect.stringContaining('connection to NATS is down') }]);
});

@GridTaskDurable()
class Size extends GridTask {
  split(data: Uint8Array) {
    return [data.length];
  }

  execute(length: number) {
    return length;
  }
}

test('a large input is stored and adopted over a link of 1 Mbit/s, and nobody looks dead', async () => {
  const server = await testServer();
  const { url: servers } = await testProxy(server, { bitsPerSecond: 1e6, roundTripMs: 80 });
  const { logger, entries } = capturedLog();
  await testGrid({ servers, tasks: [Size], isolation: 'inline', logger });
  const submitter = await testGrid({ servers, logger });
  expect(await submitter.execute(Size, randomBytes(280_000), { detach: true })).toEqual([280_000]);
  expect(entries.filter(({ level }) => level >= 40)).toEqual([]);
});

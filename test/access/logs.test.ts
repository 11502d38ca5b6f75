import { expect, test } from 'vitest';
import { compiled } from '../support/compiled.js';
import { failureOf, testGrid } from '../support/grids.js';
import { startNatsServer } from '../support/nats-server.js';
import { startNodeProcess } from '../support/processes.js';
import { capturedLog } from './captured-log.js';
import { Indiscreet } from './tasks.js';

const TASKS = await compiled('./tasks.ts', import.meta.url);

test('through failures, crashes and a reconnect, the fullest logs hold no payload and no credential', async () => {
  const server = await startNatsServer({ config: 'authorization { user: me, password: s3cret }' });
  const servers = server.url.replace('//', '//me:s3cret@');
  const node = await startNodeProcess(TASKS, servers, 'a', ['--log-level', 'trace']);
  const { logger, text } = capturedLog();
  const grid = await testGrid({ servers, logger });
  await grid.waitForNodes(1);

  const input = { secret: 'card-4111' };
  const task = grid.submit(Indiscreet, input, { partialResults: true });
  expect(await task.result).toEqual(['card-4111', [{ node: 'a', loaded: [0] }]]);
  expect(task.failures.map(({ error }) => error.message)).toEqual(Array(3).fill(expect.stringContaining('card-4111')));
  expect((await failureOf(grid.execute(Indiscreet, input))).code).toBe('JOB_FAILED');
  await server.restart();
  await node.line(/reconnected/);
  await expect.poll(text).toContain('reconnected');

  const logs = text() + node.output.stderr + node.output.stdout;
  for (const told of ['job failed', 'an executor crashed', 'failover refused', 'task failed'])
    expect(logs).toContain(told);
  expect(logs).not.toMatch(/card-4111|s3cret/);
});

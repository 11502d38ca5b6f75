import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { startGrid } from 'rekindle';
import { expect, test, vi } from 'vitest';
import { testGrid } from '../support/grids.js';
import { testDashboard } from './serve.js';

const LONGER_THAN_A_POLL = 800;

test('pages share one poll, which runs only while one is open', async () => {
  const grid = await testGrid({ nodes: 0 });
  const polls = vi.spyOn(grid.admin, 'tasks').mock.calls;
  const { ask } = await testDashboard({ grid });
  await ask('/');
  expect(polls).toHaveLength(0);

  const streams = await Promise.all(Array.from({ length: 10 }, () => ask('/events')));
  let received = '';
  streams[9]!.on('data', (chunk) => {
    received += chunk;
  });
  while (received.split('"fresh":true').length <= 2) await once(streams[9]!, 'data');
  expect(polls.length).toBeLessThan(10);

  for (const stream of streams) stream.destroy();
  await setTimeout(LONGER_THAN_A_POLL);
  const before = polls.length;
  await setTimeout(LONGER_THAN_A_POLL);
  expect(polls).toHaveLength(before);
  await expect(grid.admin.tasks()).resolves.toEqual([]);
});

test('a failure to connect is told to the page, and tried again', async () => {
  const connect = vi.fn(() => startGrid({ nodes: 0 })).mockRejectedValueOnce(new Error('No server answers.'));
  const stream = await (await testDashboard({ connect })).ask('/events');
  let received = '';
  stream.on('data', (chunk) => {
    received += chunk;
  });
  await expect.poll(() => received).toMatch(/"problem":"No server answers\.".*"fresh":true}/s);
});

import { expect, test } from 'vitest';
import { NO_BLAME, startRig } from './rig.js';
import { Spin } from './tasks.js';

test('by default, a job that spins for a minute runs once and its node stays', { timeout: 120_000 }, async () => {
  const { grid, trail, on, blame } = await startRig(['a', 'b']);

  expect(await grid.execute(Spin, { ...on('a'), ms: 60_000 })).toEqual([{ index: 0, attempt: 1, node: 'a' }]);
  expect(trail.marks()).toHaveLength(1);
  expect(blame).toEqual(NO_BLAME);
});

import { GridTask, GridTaskSpis, JobFailoverError } from 'rekindle';
import { expect, test } from 'vitest';
import { zoneAwareFailover } from '../../packages/examples/src/zones/policy.js';
import { failureOf, testGrid } from '../support/grids.js';
import { startExample } from './support.js';

test('the zone-aware policy tries one neighbour, and then leaves the zone', async () => {
  const { code, stdout } = await startExample('zones').exited;
  expect(stdout).toMatch(/^east-1 → (east-[23]): .*\n\1 → west-1: .*\nThe sales report was read on west-1\n$/);
  expect(code).toBe(0);
});

test('the zone-aware policy retries when no node is new, and refuses after six failures', async () => {
  @GridTaskSpis({ failoverSpi: zoneAwareFailover })
  class Hopeless extends GridTask {
    split() {
      return [1];
    }
    execute() {
      throw new JobFailoverError('down everywhere');
    }
  }
  const nodes = ['east', 'east', 'west', 'west'].map((zone) => ({ attributes: { zone } }));
  const grid = await testGrid({ tasks: [Hopeless], isolation: 'inline', nodes });
  const { code, attempts } = await failureOf(grid.execute(Hopeless));
  expect(code).toBe('FAILOVER_REFUSED');
  expect(attempts).toHaveLength(6);
  expect(new Set(attempts.slice(0, 4).map(({ node }) => node.id)).size).toBe(4);
});

test("a user's machine follows a task's progress, cancels it by leaving the state, and runs another", async () => {
  const { code, stdout } = await startExample('own-machine').exited;
  expect(stdout).toMatch(/trillion.*jobs done: [1-9].*TASK_CANCELLED.*jobs done: 20\nThere are 78498 primes\n$/s);
  expect(code).toBe(0);
});

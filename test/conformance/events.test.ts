import { describe, expect, test } from 'vitest';
import { workbench } from '../spis/workbench.js';

/* The group is named after the Apache Ignite test class that its scenarios come from. */

describe('GridEventStorageCheckAllEventsSelfTest', () => {
  test.each([
    ['a success', {}, undefined, ['job.finished', 'task.finished']],
    ['an error', { failures: 1 }, undefined, ['job.failed', 'task.failed FAILOVER_REFUSED']],
    ['a timeout', { gate: 'closed' }, 300, ['task.failed TASK_TIMEOUT']],
  ])('the events of %s come once each, in order', async (_, step, timeout, ending) => {
    const { grid, run } = await workbench(['A']);
    const heard: string[] = [];
    grid.on('*', (event) => {
      if (event.type === 'task.failed') heard.push(`${event.type} ${event.error.code}`);
      else if (event.type !== 'task.progress') heard.push(event.type);
    });
    await Promise.allSettled([run([step], undefined, { timeout })]);
    expect(heard).toEqual(['task.started', 'job.dispatched', ...ending]);
  });
});

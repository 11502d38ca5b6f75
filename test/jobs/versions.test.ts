import { expect, onTestFinished, test } from 'vitest';
import { compiled } from '../support/compiled.js';
import { failureOf, testGrid } from '../support/grids.js';
import { startNatsServer } from '../support/nats-server.js';
import { startNodeProcess } from '../support/processes.js';
import { newTrail } from '../support/trail.js';
import { gridsServing } from './served-grids.js';
import { reportTask } from './versioned-task.js';

const TASKS = await compiled('./versioned-task.ts', import.meta.url);
const serve = await gridsServing([reportTask('1')]);

test('a job whose node is killed waits for another of its version, and never runs on the old one', async () => {
  const { url: servers } = await startNatsServer({ jetstream: false });
  const deploy = (name: string, version: string) =>
    startNodeProcess(TASKS, servers, name, [], {
      env: { REPORT_VERSION: version },
    });
  const [, upgraded] = await Promise.all([deploy('old', '1'), deploy('upgraded', '2')]);
  const grid = await testGrid({ servers, topologyWait: 60_000 });
  await grid.waitForNodes(2);
  const trail = newTrail(onTestFinished);
  const task = grid.submit(reportTask('2'), trail.path);
  await trail.reached(1);
  upgraded.kill();
  await expect.poll(() => task.getSnapshot().value).toBe('waitingForNodes');
  trail.open();
  await deploy('replacement', '2');
  expect(await task.result).toEqual(['replacement']);
  expect(trail.marks().map(({ node }) => node)).toEqual(['upgraded', 'replacement']);
});

test.each([['2'], [undefined]])('version %s is refused with the versions that nodes have', async (version) => {
  const grid = await serve({ isolation: 'inline', topologyWait: 50 });
  const trail = newTrail(onTestFinished);
  expect(await failureOf(grid.execute(reportTask(version), trail.path))).toMatchObject({
    code: 'NO_NODES',
    message: expect.stringContaining('Live nodes have version "1"'),
  });
  expect(trail.marks()).toEqual([]);
});

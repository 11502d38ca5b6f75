import { expect, onTestFinished, test } from 'vitest';
import { testGrid } from '../support/grids.js';
import { startNatsCluster } from '../support/nats-server.js';
import { newTrail } from '../support/trail.js';
import { blameBy, liveNames, NO_BLAME, startNode, startRig, startWorkload } from './rig.js';

const RECONNECTED = /reconnected to NATS/;

test('by default, restarts of the broker fail no task and run no job twice', async () => {
  const { server, grid, trail, blame } = await startRig(['a', 'b']);
  const workload = await startWorkload(grid, trail, ['a', 'b']);

  for (const signal of ['SIGKILL', 'SIGINT'] as const) {
    await server.kill(signal);
    await server.restart();
    await workload.goesOn();
  }

  await workload.expectUndisturbed();
  expect(blame).toEqual(NO_BLAME);
});

test('after a restart of the broker, a node that joins and one that is killed are both noticed', async () => {
  const failureDetectionTimeout = 2000;
  const { server, grid, nodes, addNode } = await startRig(['a'], { grid: { failureDetectionTimeout } });
  const soon = { timeout: 3 * failureDetectionTimeout };
  await server.restart();
  await nodes.a.line(RECONNECTED);

  await addNode('b');
  await expect.poll(() => liveNames(grid), soon).toEqual(['a', 'b']);
  nodes.a.kill();
  await expect.poll(() => liveNames(grid), soon).toEqual(['b']);
});

test.each(['kill', 'freeze'] as const)(
  'by default, a %s of one server of three fails no task and runs no job twice',
  async (fault) => {
    const trail = newTrail(onTestFinished);
    const { servers, urls, stop } = await startNatsCluster({ jetstream: false });
    onTestFinished(stop);
    // One node and one origin use the server that fails, so each pairing of the two sides is tried.
    const [a] = await Promise.all([startNode(urls[0], 'a'), startNode(urls[1], 'b')]);
    const origins = await Promise.all(
      [urls[0], urls[2]].map(async (url) => {
        const grid = await testGrid({ servers: url });
        await grid.waitForNodes(2);
        return { blame: blameBy(grid), workload: await startWorkload(grid, trail, ['a', 'b']) };
      }),
    );

    await servers[0][fault]();
    await a.line(RECONNECTED);
    for (const { workload } of origins) await workload.goesOn();
    // A server that was frozen now delivers what it held.
    await (fault === 'kill' ? servers[0].restart() : servers[0].thaw());
    for (const { workload } of origins) await workload.goesOn();

    for (const { workload, blame } of origins) {
      await workload.expectUndisturbed();
      expect(blame).toEqual(NO_BLAME);
    }
  },
);

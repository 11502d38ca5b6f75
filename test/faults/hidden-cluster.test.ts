import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { testGrid, testProxy, testServer } from '../support/grids.js';
import { startNatsCluster } from '../support/nats-server.js';
import { newTrail } from '../support/trail.js';
import { blameBy, DEFAULT_DETECTION_TIMEOUT, NO_BLAME, startNode, startWorkload } from './rig.js';

test('with no_advertise, the loss of a server moves no job, and a killed node is still noticed at once', async () => {
  const { servers, urls, stop } = await startNatsCluster({ advertise: false });
  onTestFinished(stop);
  // The balancer gives the node the server that will fail, and twice more, before it offers another.
  const balancer = await testProxy(servers[0]);
  balancer.serverPorts = [0, 0, 0, 1].map((index) => servers[index].port);
  const node = await startNode(balancer.url, 'a');
  const grid = await testGrid({ servers: urls[2] });
  await grid.waitForNodes(1);
  const blame = blameBy(grid);
  const workload = await startWorkload(grid, newTrail(onTestFinished), ['a']);
  await expect.poll(() => balancer.connections).toBe(4);
  await workload.goesOn();

  // For a while the balancer still sends new connections to the dead server.
  balancer.serverPorts = [servers[0].port];
  await servers[0].kill();
  await setTimeout(1000);
  balancer.serverPorts = [servers[1].port, servers[2].port];
  await node.line(/reconnected to NATS/);
  await workload.goesOn();
  await workload.expectUndisturbed();
  expect(blame).toEqual(NO_BLAME);

  node.kill();
  await expect.poll(() => blame.left, { timeout: DEFAULT_DETECTION_TIMEOUT / 2 }).toEqual(['a']);
});

test('a leaf node that stands alone is not taken for such a cluster', async () => {
  const hub = await testServer({ jetstream: false, config: 'leafnodes { listen: "127.0.0.1:-1" }' });
  const [, port] = await hub.waitForLog(/leafnode connections on [\d.]+:(\d+)/);
  const config = `server_name: edge\nleafnodes { remotes: [{ url: "nats://127.0.0.1:${port}" }] }`;
  const proxy = await testProxy(await testServer({ jetstream: false, config }));
  const { broker } = await (await testGrid({ servers: proxy.url })).admin.diagnose({ quick: true });
  expect([broker?.clusterSize, proxy.connections]).toEqual([1, 1]);
});

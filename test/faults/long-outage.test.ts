import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { testGrid } from '../support/grids.js';
import { newTrail } from '../support/trail.js';
import { NO_BLAME, startNode, startRig, startWorkload } from './rig.js';
import { Held } from './tasks.js';

test('by default, 30 s without a broker fail no task, and SIGTERM still ends a node', { timeout: 90_000 }, async () => {
  const { server, grid, trail, blame } = await startRig(['a', 'b']);
  // The node that is to leave has a grid of its own, so that the workload loses nothing by it.
  const leaver = await startNode(server.url, 'leaver', ['--grid', 'aside', '--drain-timeout', '500']);
  const aside = await testGrid({ servers: server.url, grid: 'aside' });
  const asideTrail = newTrail(onTestFinished);
  aside.submit(Held, { trail: asideTrail.path, on: ['leaver'] });
  await asideTrail.reached(1);
  const workload = await startWorkload(grid, trail, ['a', 'b']);

  await server.kill();
  const outage = setTimeout(30_000);
  await leaver.line(/lost the connection to NATS/);
  leaver.signal('SIGTERM');
  expect(await Promise.race([leaver.exited, setTimeout(10_000, 'still running')])).toMatchObject({ code: 0 });
  await outage;
  await server.restart();

  await workload.goesOn();
  await workload.expectUndisturbed();
  expect(blame).toEqual(NO_BLAME);
});

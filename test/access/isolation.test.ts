import { connect } from 'nats';
import { startGrid } from 'rekindle';
import { expect, onTestFinished, test } from 'vitest';
import { failureOf, testGrid } from '../support/grids.js';
import { startNatsServer } from '../support/nats-server.js';
import { documentedPermissions } from '../support/permissions.js';
import { capturedLog } from './captured-log.js';
import { Checkpoints, DurableCheckpoints, Where } from './tasks.js';

const { url: guarded } = await startNatsServer({ config: documentedPermissions('billing', 'reports') });

const serving = { tasks: [Where, Checkpoints, DurableCheckpoints], isolation: 'inline' } as const;
const signIn = (user: string) => ({ servers: guarded, user, password: `${user}-word` });

test.each([
  ['by their names alone', async () => ({ servers: (await startNatsServer()).url })],
  ['under the documented permissions', async () => undefined],
])('two grids on one server keep their nodes, tasks and stores apart, %s', async (_, openServer) => {
  const open = await openServer();
  const { logger, entries } = capturedLog();
  const start = (grid: string) => testGrid({ ...(open ?? signIn(grid)), ...serving, grid, name: grid, logger });
  const grids = { billing: await start('billing'), reports: await start('reports') };

  for (const [node, grid] of Object.entries(grids)) {
    expect(grid.nodes().map(({ name }) => name)).toEqual([node]);
    expect(await grid.execute(Where, 20)).toEqual(Array(20).fill(node));
    expect(await grid.execute(Checkpoints, ['a', 'b'])).toEqual([{ node, loaded: [0, 1] }]);
    expect((await failureOf(grid.attach('nightly'))).code).toBe('UNKNOWN_TASK');
    await grid.execute(DurableCheckpoints, ['a'], { id: 'nightly' });
    expect(await (await grid.attach('nightly')).result).toEqual([{ node, loaded: [0] }]);
    expect((await grid.admin.tasks()).filter(({ name }) => name === 'Where')).toHaveLength(1);
  }
  expect(entries.filter(({ level }) => level >= 40)).toEqual([]);
});

test("a user who names another user's grid is refused at once", async () => {
  expect(await failureOf(startGrid({ ...signIn('reports'), grid: 'billing' }))).toMatchObject({
    code: 'ACCESS_DENIED',
    message: expect.stringContaining('"rekindle.billing.>"'),
  });
});

test("the documented permissions deny another grid's subjects and streams", async () => {
  const { servers, user, password: pass } = signIn('reports');
  const client = await connect({ servers, user, pass });
  onTestFinished(() => client.close());
  const denied: string[] = [];
  void (async () => {
    for await (const { permissionContext } of client.status()) {
      if (permissionContext) denied.push(`${permissionContext.operation} ${permissionContext.subject}`);
    }
  })();
  client.subscribe('rekindle.billing.nodes', { callback() {} });
  client.publish('rekindle.billing.nodes');
  client.publish('$JS.API.STREAM.INFO.REKINDLE_billing_LASTING');
  await expect
    .poll(() => denied)
    .toEqual([
      'subscription rekindle.billing.nodes',
      'publish rekindle.billing.nodes',
      'publish $JS.API.STREAM.INFO.REKINDLE_billing_LASTING',
    ]);
});

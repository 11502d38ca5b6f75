import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { compiled } from '../support/compiled.js';
import { failureOf, testGrid, testServer } from '../support/grids.js';
import { documentedPermissions } from '../support/permissions.js';
import { runCli, startCli, startNodeProcess, withSkew } from '../support/processes.js';
import { newTrail } from '../support/trail.js';
import { Patchy, Quick, Throws } from './tasks.js';

const MODULE = await compiled('./tasks.ts', import.meta.url);
const TASKS = fileURLToPath(MODULE);
const INLINE = ['--isolation', 'inline'];
const HOUR = 3_600_000;
const serving = { isolation: 'inline', tasks: [Patchy, Quick, Throws], nodes: [{ name: 'a' }, { name: 'b' }] } as const;

test('tasks and departures outlast every process, for a user with only the documented permissions', async () => {
  const server = await testServer({ config: documentedPermissions('billing') });
  const access = { servers: server.url, grid: 'billing', user: 'billing', password: 'billing-word' };
  const before = await testGrid({ ...access, ...serving });
  await before.execute(Patchy, undefined, { id: 'patchy' });
  await before.execute(Quick, 0, { id: 'quick' });
  const told = await before.admin.task('patchy');
  await before.stop();

  const { admin } = await testGrid(access);
  expect((await admin.tasks()).map(({ id }) => id)).toEqual(['quick', 'patchy']);
  expect(await admin.task('patchy')).toEqual(told);
  expect((await admin.departures()).map(({ node, how }) => `${node.name} ${how}`).sort()).toEqual([
    'a drained',
    'b drained',
  ]);
  const { broker, historyProblem } = await admin.diagnose();
  expect([historyProblem, ...broker!.store!.streams.map(({ name }) => name)]).toEqual([
    undefined,
    'REKINDLE_billing_HISTORY',
  ]);
});

test('no flood of successes pushes out a failure, and the list stays bounded', async () => {
  const { url: servers } = await testServer();
  const grid = await testGrid({ servers, ...serving });
  await failureOf(grid.execute(Throws, undefined, { id: 'bad' }));
  await Promise.all(Array.from({ length: 3000 }, () => grid.execute(Quick, 0)));
  await grid.stop();
  const listed = await (await testGrid({ servers })).admin.tasks();
  expect([listed.length, listed.at(-1)!.id]).toEqual([201, 'bad']);
});

test('with history: false a grid makes no stream', async () => {
  const { url: servers } = await testServer();
  const grid = await testGrid({ servers, history: false, ...serving });
  await grid.execute(Quick, 0);
  await grid.stop();
  expect((await (await testGrid({ servers })).admin.diagnose()).broker!.store!.streams).toEqual([]);
});

test('without JetStream the nodes remember, and the command says that this is all', async () => {
  const { url: servers } = await testServer({ jetstream: false });
  await testGrid({ servers, ...serving });
  await runCli(['run', TASKS, 'Throws', '--id', 'bad', '--server', servers], withSkew(HOUR));
  const { stdout, stderr } = await runCli(['tasks', '--server', servers]);
  expect(stdout).toMatch(/\nbad +Throws +failed .* \d+m?s ago/);
  expect(stderr).toMatch(/only what live processes remember.*JetStream/);
});

test('a task whose submitter was killed is lost, and a node that died unwatched is listed, whatever their clocks say', async () => {
  const { url: servers } = await testServer();
  const trail = newTrail(onTestFinished);
  const began = Date.now();
  const node = await startNodeProcess(MODULE, servers, 'doomed', INLINE, withSkew(-HOUR));
  const input = JSON.stringify({ trail: trail.path, jobs: 5 });
  const submitter = startCli(
    ['run', TASKS, 'Waits', '-i', input, '--id', 'orphan', '--server', servers],
    withSkew(HOUR),
  );
  await trail.reached(1);
  const watcher = await testGrid({ servers });
  const isRecent = (at: number) => at > began - 500 && at <= Date.now() + 500;
  expect(await watcher.admin.task('orphan')).toMatchObject({ state: 'running', startedAt: expect.toSatisfy(isRecent) });
  // A frozen origin is only silent. That its task is still listed shows that it has been stored.
  await expect
    .poll(
      async () => {
        submitter.freeze();
        const [task] = await watcher.admin.tasks().finally(submitter.thaw);
        return task?.silentSince;
      },
      { interval: 200 },
    )
    .toSatisfy(isRecent);
  await watcher.stop();
  submitter.kill();
  node.kill();
  await Promise.all([submitter.exited, node.exited]);

  const { admin } = await testGrid({ servers });
  expect(await admin.tasks()).toMatchObject([
    { id: 'orphan', condition: 'lost', endedAt: expect.toSatisfy(isRecent), error: { code: 'ORIGIN_LOST' } },
  ]);
  expect(await admin.departures()).toMatchObject([
    { node: { name: 'doomed' }, how: 'lost', at: expect.toSatisfy(isRecent) },
  ]);
});

import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { connect } from 'nats';
import { expect, onTestFinished, test } from 'vitest';
import { compiled } from '../support/compiled.js';
import { failureOf, testCluster, testServer } from '../support/grids.js';
import { runCli, startCli, startNodeProcess } from '../support/processes.js';
import { newTrail } from '../support/trail.js';
import { Gated, MayNotMove } from './fixtures/tasks.js';
import { INLINE } from './support.js';

const TASKS_URL = await compiled('./fixtures/tasks.ts', import.meta.url);
const TASKS = fileURLToPath(TASKS_URL);
const DURABLE_URL = await compiled('./fixtures/durable.ts', import.meta.url);

async function cluster(module: URL, names: string[]) {
  const parts = await testCluster(module, names, {}, INLINE);
  const start = (...args: string[]) => startCli([...args, '--server', parts.server.url]);
  const cli = (...args: string[]) => start(...args).exited;
  const json = async (...args: string[]) => JSON.parse((await cli(...args, '--json')).stdout);
  return { ...parts, start, cli, json, trail: newTrail(onTestFinished) };
}

test('lists tasks, and explains their moves after the origin has gone', async () => {
  const { grid, cli, json } = await cluster(TASKS_URL, ['a', 'b']);
  const run = await cli('run', TASKS, 'moves-once', '--id', 'first', '--input', '"disk\\u001b[2J\\nfull"');
  expect(run).toMatchObject({ code: 0, stdout: '2\n' });
  await failureOf(grid.execute(MayNotMove, 'no room', { id: 'second' }));

  const { stdout: story } = await cli('explain', 'first');
  expect(story).toMatch(/^Task first \(moves-once\): .*\n1\/1 jobs done, 1 move,/);
  expect(story).toMatch(
    /Job 0\n {2}Attempt 1 on (a|b), .*the job threw \(exception\)\.\n.*\n.*"always" moved it to (?!\1)[ab]/,
  );
  expect(story).toContain('disk\\u001b[2J\\u000afull');
  expect((await cli('explain', 'second')).stdout).toMatch(/FAILOVER_REFUSED[\s\S]*Policy "never" refused to move it/);
  expect((await cli('tasks')).stdout).toMatch(
    /^ID +NAME +STATE.*\nsecond +may-not-move +failed .*\nfirst +moves-once +\w+ +1\/1 +1 /,
  );
  expect(await json('explain', 'first')).toMatchObject({ id: 'first', moves: [{ cause: 'exception', attempt: 1 }] });
  expect(await cli('explain', 'third')).toMatchObject({ code: 1, stderr: expect.stringContaining('rekindle tasks') });
});

test("lists nodes, cancels another process's task and drains a node", async () => {
  const { grid, nodes, cli, json, trail } = await cluster(TASKS_URL, ['a']);
  const task = grid.submit(Gated, trail.path);
  await trail.reached(1);
  expect((await cli('nodes')).stdout).toMatch(new RegExp(`^NAME +ID .*\\na +${nodes.a!.id} +serving +1/1 .*gated`));
  expect(await json('cancel', task.id)).toEqual({ id: task.id, state: 'cancelled' });
  expect(await failureOf(task.result)).toMatchObject({ code: 'TASK_CANCELLED' });

  expect(await cli('drain', 'z')).toMatchObject({ code: 1, stderr: expect.stringContaining('Live nodes: "a"') });
  expect(await json('drain', 'a', '--wait')).toEqual({ id: nodes.a!.id, name: 'a', state: 'stopped' });
  expect(await nodes.a!.exited).toMatchObject({ code: 0 });
  const alone = await cli('run', TASKS, 'echo', '--topology-wait', '0');
  expect(alone).toMatchObject({ code: 1, stderr: expect.stringContaining('NO_NODES') });
});

test('lists a node that is slow to answer', async () => {
  // Another grid sees the node first, which shows that the server has its subscriptions.
  const { server, grid, nodes } = await cluster(TASKS_URL, ['slow']);
  await grid.stop();
  const node = nodes.slow!;
  const listener = await connect({ servers: server.url });
  onTestFinished(() => listener.close());
  node.freeze();
  const traffic = listener.subscribe('>');
  await listener.flush();
  const listing = runCli(['nodes', '--json', '--server', server.url]);
  for await (const { subject } of traffic) if (subject.endsWith('.nodes')) break;
  // The question is out. The node answers well after a grid would have started without it.
  await delay(300);
  node.thaw();
  expect(JSON.parse((await listing).stdout)).toMatchObject([{ name: 'slow' }]);
});

test('a detached task runs on, and attach prints its output', async () => {
  const { cli, trail } = await cluster(DURABLE_URL, ['a']);
  const run = await cli('run', fileURLToPath(DURABLE_URL), 'durable', '-i', JSON.stringify(trail.path), '--detach');
  expect(run).toMatchObject({ code: 0, stdout: expect.stringMatching(/^\S+\n$/) });
  await trail.reached(1);
  trail.open();
  expect(await cli('attach', run.stdout.trim())).toMatchObject({ code: 0, stdout: '"attempt 1 on a"\n' });
});

test('Ctrl-C cancels a durable task, and SIGTERM leaves it to the nodes', async () => {
  const { grid, start, trail } = await cluster(DURABLE_URL, ['a']);
  async function interrupt(id: string, signal: NodeJS.Signals, starts: number) {
    const run = start('run', fileURLToPath(DURABLE_URL), 'durable', '-i', JSON.stringify(trail.path), '--id', id);
    await trail.reached(starts);
    run.signal(signal);
    return (await run.exited).code;
  }
  expect([await interrupt('ended', 'SIGINT', 1), await interrupt('left', 'SIGTERM', 2)]).toEqual([130, 143]);
  trail.open();
  expect(await failureOf((await grid.attach('ended')).result)).toMatchObject({ code: 'TASK_CANCELLED' });
  expect(await (await grid.attach('left')).result).toMatch(/on a$/);
});

test('doctor passes a healthy grid and says who serves each task', async () => {
  const { cli } = await cluster(TASKS_URL, ['a', 'b']);
  const { code, stdout } = await cli('doctor');
  expect(code).toBe(0);
  expect(stdout).toMatch(/^ok +task echo +echo on a, b\.$/m);
  expect(stdout).not.toMatch(/^(warn|fail)/m);
});

test('doctor warns of no JetStream, a wildcard subscriber and no nodes, and fails without a server', async () => {
  const server = await testServer({ jetstream: false });
  const listener = await connect({ servers: server.url });
  listener.subscribe('>');
  await listener.flush();
  const { checks } = JSON.parse((await runCli(['doctor', '--server', server.url, '--json'])).stdout);
  await listener.close();
  const warned = checks.filter(({ status }: any) => status === 'warn').map(({ check }: any) => check);
  expect(warned).toEqual(['JetStream', 'failure detection', 'nodes']);
  await server.kill();
  expect(await runCli(['doctor', '--server', server.url])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^fail +connection +No NATS server answered/m),
  });
});

test('dashboard prints its address, asks for its token, shows the grid and stops on Ctrl-C', async () => {
  const server = await testServer();
  await startNodeProcess(TASKS_URL, server.url, 'watched-node', INLINE);
  const dashboard = startCli(['dashboard', '--server', server.url, '--port', '0', '--dashboard-token', 'letmein']);
  const { origin } = new URL(await dashboard.line(/^http:\/\/127\.0\.0\.1:/));
  expect((await fetch(origin)).status).toBe(401);
  const events = await fetch(`${origin}/events`, { headers: { authorization: 'Bearer letmein' } });
  let heard = '';
  for await (const piece of events.body!.pipeThrough(new TextDecoderStream())) {
    heard += piece;
    if (heard.includes('watched-node')) break;
  }
  expect(heard).toContain('watched-node');
  dashboard.signal('SIGINT');
  expect(await dashboard.exited).toMatchObject({ code: 0 });
});

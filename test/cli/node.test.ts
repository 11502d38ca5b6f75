import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { compiled } from '../support/compiled.js';
import { testCluster, testServer } from '../support/grids.js';
import { isRunning, runCli, startCli, startNodeProcess } from '../support/processes.js';
import { newTrail } from '../support/trail.js';
import { Gated } from './fixtures/tasks.js';
import { INLINE, moduleGiving, newProject } from './support.js';

const TASKS_URL = await compiled('./fixtures/tasks.ts', import.meta.url);
const TASKS = fileURLToPath(TASKS_URL);

async function busyNode(flags: string[] = []) {
  const trail = newTrail(onTestFinished);
  const { grid, nodes, server } = await testCluster(TASKS_URL, ['a'], {}, flags);
  const task = grid.submit(Gated, trail.path);
  const [started] = await trail.reached(1);
  return { trail, task, server, node: nodes.a!, executor: started!.pid };
}

test('SIGTERM lets a running job finish, and the node exits with 0 after its last log line', async () => {
  const { trail, task, node } = await busyNode();
  node.signal('SIGTERM');
  await node.line(/node draining/);
  trail.open();
  expect(await task.result).toBe('attempt 1 on a');
  expect(await node.exited).toMatchObject({ code: 0, stdout: '' });
  expect(node.logs().at(-1)).toMatchObject({ msg: 'node stopped', nodeId: node.id, nodeName: 'a' });
});

test('a second signal interrupts the running job', async () => {
  const { trail, node, executor } = await busyNode(['--drain-timeout', '1h']);
  node.signal('SIGINT');
  await node.line(/node draining/);
  node.signal('SIGINT');
  expect(await node.exited).toMatchObject({ code: 0 });
  expect(trail.marks('aborted')).toHaveLength(1);
  expect(isRunning(executor)).toBe(false);
});

test('serves metrics, health and readiness on loopback', async () => {
  const { trail, task, node, server } = await busyNode(['--http-port', '0', '--concurrency', '3', ...INLINE]);
  const { url } = JSON.parse(await node.line(/serving metrics/));
  const get = (path: string) => fetch(url + path).then(async (reply) => `${reply.status} ${await reply.text()}`);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect(await get('/readyz')).toBe('200 ready\n');
  expect(await get('/other')).toMatch(/^404/);
  expect(await get('/metrics')).toMatch(/process_cpu[\s\S]*node_slots 3\n[\s\S]*rekindle_node_running_jobs 1\n/);
  trail.open();
  await task.result;
  for (const _ of [1, 2])
    expect(await get('/metrics')).toContain('rekindle_node_attempts_total{outcome="finished"} 1\n');

  const taken = await runCli(['node', TASKS, '--server', server.url, '--http-port', new URL(url).port]);
  expect(taken).toMatchObject({ code: 1, stderr: expect.stringMatching(/EADDRINUSE.*another --http-port/) });

  await server.kill();
  await expect.poll(() => get('/readyz')).toBe('503 disconnected\n');
  expect(await get('/healthz')).toBe('200 reconnecting to NATS\n');

  await server.restart({ config: 'authorization { token: other }' });
  await expect.poll(() => get('/healthz')).toMatch(/^503 refused by NATS/);
  await server.restart({ config: '' });
  await expect.poll(() => get('/healthz')).toBe('200 ok\n');
});

test('a node whose module never loads is not ready, and still obeys SIGTERM', async () => {
  const server = await testServer();
  const cwd = newProject({ 'tasks.js': 'console.log(process.pid); await new Promise((go) => setTimeout(go, 1e9));' });
  const node = startCli(['node', 'tasks.js', '--server', server.url, '--executors', '1', '--http-port', '0'], { cwd });
  const executor = Number(await node.line(/^\d+$/));
  const reply = await fetch(`${JSON.parse(await node.line(/serving metrics/)).url}/readyz`);
  expect([reply.status, await reply.text()]).toEqual([503, 'starting\n']);
  node.signal('SIGTERM');
  expect(await node.exited).toMatchObject({ code: 0 });
  expect(isRunning(executor)).toBe(false);
});

test('flags beat the environment, which beats the config module', async () => {
  const server = await testServer();
  const config = {
    servers: server.url,
    grid: 'shop',
    tasks: 'tasks.js',
    name: 'config',
    concurrency: 5,
    attributes: { rack: 1, zone: 'config' },
  };
  const cwd = newProject({
    'tasks.js': moduleGiving('job.node.name'),
    'config.js': `export default ${JSON.stringify(config)}`,
  });
  const env = { REKINDLE_CONFIG: 'config.js', REKINDLE_NAME: 'env', REKINDLE_CONCURRENCY: '7', REKINDLE_GRID: '' };
  const flags = ['--name', 'first', '--name', 'flag', '--attr', 'zone=a,b', '--attr', 'gpu=true,build=1.10', ...INLINE];
  await startCli(['node', 'tasks.js', ...flags], { cwd, env }).line(/node ready/);

  const listed = await runCli(['nodes', '--json', '--config', 'config.js'], { cwd });
  expect(JSON.parse(listed.stdout)).toMatchObject([
    { name: 'flag', slots: 7, attributes: { rack: 1, zone: 'a,b', gpu: true, build: '1.10' } },
  ]);
  const run = ['run', 'tasks.js', 'One', '--config', 'config.js'];
  expect((await runCli(run, { cwd })).stdout).toBe('"flag"\n');
  const embedded = await runCli([...run, '--nodes', '1', ...INLINE], { cwd, env: { REKINDLE_SERVER: server.url } });
  expect(embedded.stdout).toBe('"config"\n');
});

test('no log, error or report holds a credential', async () => {
  const server = await testServer({ config: 'authorization { user: ada, password: s3cret-right }' });
  const signedIn = (password: string) => server.url.replace('//', `//ada:${password}@`);
  const flags = ['--user', 'ada', '--log-level', 'trace', ...INLINE];
  const node = await startNodeProcess(TASKS_URL, server.url, 'a', flags, {
    env: { REKINDLE_PASSWORD: 's3cret-right' },
  });
  const runs = await Promise.all([
    runCli(['doctor', '--server', signedIn('s3cret-right'), '--log-level', 'trace']),
    runCli(['doctor', '--server', signedIn('s3cret-wrong'), '--json']),
    runCli(['nodes', '--server', server.url, '--user', 'ada', '--password', 's3cret-wrong']),
  ]);
  node.signal('SIGTERM');
  runs.push(await node.exited);
  expect(runs.map(({ code }) => code)).toEqual([0, 1, 1, 0]);
  expect(runs[2]!.stderr).toContain('ACCESS_DENIED');
  expect(JSON.stringify(runs)).not.toContain('s3cret');
});

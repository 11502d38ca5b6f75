import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { testServer } from '../support/grids.js';
import { CLI, runCli, startCli, startProcess } from '../support/processes.js';
import { INLINE, moduleGiving, newProject, TASKS } from './support.js';

const manifest = readFileSync(new URL('../../docs/deploy/kubernetes.yaml', import.meta.url), 'utf8');

/** Starts a node that is told of a memory limit, since only root can set a real one. */
async function nodeWithin(limitMiB: number, expression: string, args: string[]) {
  const { url } = await testServer();
  const cwd = newProject({
    'limit.js': `process.constrainedMemory = () => ${limitMiB} * 2 ** 20;`,
    'tasks.ts': moduleGiving(expression),
  });
  const preload = pathToFileURL(join(cwd, 'limit.js')).href;
  const node = startProcess(['--import', preload, CLI, ...args, '--server', url], { cwd });
  await node.line(/node ready/);
  return { node, run: () => runCli(['run', 'tasks.ts', 'One', '--server', url], { cwd }) };
}

test('in a container, a job that outgrows its share fails alone', async () => {
  const fill =
    'new Promise(() => { const kept = []; setInterval(() => kept.length < 40 && kept.push(Buffer.alloc(2 ** 24, 1)), 5); })';
  const { node, run } = await nodeWithin(900, fill, ['node', 'tasks.ts']);
  expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining('executorMemory is 108 MiB') });
  expect(node.output.stderr).not.toContain('memory limit');
});

test("the Kubernetes manifest's settings fit its memory limit, and ones that do not are warned of", async () => {
  const limitMiB = 1024 * Number(/limits: \{ memory: (\d+)Gi/.exec(manifest)![1]);
  const args = /args: \[(.*)\]/.exec(manifest)![1]!.replaceAll('"', '').split(', ');
  const [shipped, greedy] = await Promise.all([
    nodeWithin(limitMiB, '1', args),
    nodeWithin(limitMiB, '1', [...args, '--executor-memory', '1024']),
  ]);
  expect(shipped.node.output.stderr).not.toContain('memory limit');
  expect(greedy.node.output.stderr).toMatch(/could pass the memory limit by \d+ MiB/);
});

test('the variables that Kubernetes sets for a Service are not taken for ports', async () => {
  const { url } = await testServer();
  const env = { REKINDLE_DASHBOARD_PORT: 'tcp://127.0.0.1:4280', REKINDLE_HTTP_PORT: 'tcp://127.0.0.1:9464' };
  await startCli(['node', TASKS, '--server', url, ...INLINE], { env }).line(/node ready/);
  // Without a port of its own it would serve on 4280, so it is stopped at the next step: joining the grid.
  const dashboard = await runCli(['dashboard', '--server', url, '--tls'], { env });
  expect(dashboard.stderr).toMatch(/TLS/);
});

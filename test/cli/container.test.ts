import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { testServer } from '../support/grids.js';
import { CLI, runCli, startCli, startProcess } from '../support/processes.js';
import { INLINE, moduleGiving, newProject, TASKS } from './support.js';

const manifest = readFileSync(new URL('../../docs/deploy/kubernetes.yaml', import.meta.url), 'utf8');

/** Starts a node that is told of a memory limit, since only root can set a real one. */
async function nodeWithin(limitMiB: number, module: string, args: string[]) {
  const { url } = await testServer();
  const cwd = newProject({
    'limit.js': `process.constrainedMemory = () => ${limitMiB} * 2 ** 20;`,
    'tasks.js': module,
  });
  const preload = pathToFileURL(join(cwd, 'limit.js')).href;
  const node = startProcess(['--import', preload, CLI, ...args, '--server', url], { cwd });
  await node.line(/node ready/);
  return { node, run: (task = 'One') => runCli(['run', 'tasks.js', task, '--server', url], { cwd }) };
}

test('in a container, a job that outgrows its share fails alone', async () => {
  const fill =
    'new Promise(() => { const kept = []; setInterval(() => kept.length < 40 && kept.push(Buffer.alloc(2 ** 24, 1)), 5); })';
  const { node, run } = await nodeWithin(900, moduleGiving(fill), ['node', 'tasks.js']);
  expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining('executorMemory is 108 MiB') });
  expect(node.output.stderr).not.toContain('memory limit');
});

test('in a container, executors beyond the usual number share its limit, and the job that gives way is not charged', async () => {
  // Each task has an executor of its own kind, and stays within the 354 MiB that one executor may have.
  const hold =
    'sleep(job.attempt > 1 ? 0 : 5000, Buffer.alloc(job.attempt > 1 ? 1 : 230 * 2 ** 20, 1)).then(() => job.attempt)';
  const others = `
export const Light = GridTaskOptions({ resources: { slots: 0.5 } })(class Light extends One {});
export const Declared = GridTaskOptions({ resources: { memory: 300 } })(class Declared extends One {});`;
  const preamble =
    "import { GridTaskOptions } from 'rekindle'; import { setTimeout as sleep } from 'node:timers/promises';";
  const args = ['node', 'tasks.js', '--executors', '1', '--concurrency', '3'];
  const { node, run } = await nodeWithin(900, moduleGiving(hold, preamble) + others, args);
  const attempts = (await Promise.all(['Declared', 'One', 'Light'].map(run))).map(({ stdout }) => Number(stdout));
  expect([attempts[0], attempts.slice(1).sort()]).toEqual([1, [1, 2]]);
  expect(node.logs().filter(({ msg }) => msg === 'job failed')).toMatchObject([{ cause: 'interrupted' }]);
  expect(node.output.stderr).toContain('together reached their memory limit');
});

test("the Kubernetes manifest's settings fit its memory limit, and ones that do not are warned of", async () => {
  const limitMiB = 1024 * Number(/limits: \{ memory: (\d+)Gi/.exec(manifest)![1]);
  const args = /args: \[(.*)\]/.exec(manifest)![1]!.replaceAll('"', '').split(', ');
  const [shipped, greedy] = await Promise.all([
    nodeWithin(limitMiB, moduleGiving('1'), args),
    nodeWithin(limitMiB, moduleGiving('1'), [...args, '--executor-memory', '1024']),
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

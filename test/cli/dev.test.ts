import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findNatsServer } from '@rekindle/tooling';
import { expect, test } from 'vitest';
import { testServer } from '../support/grids.js';
import { descendantsOf, isRunning, runCli, startCli } from '../support/processes.js';
import { moduleGiving, newProject, ONE_EXECUTOR } from './support.js';

const FILES = {
  'tasks.js': moduleGiving('answer', "import { answer } from './answer.js';"),
  'answer.js': 'export const answer = 1;',
};

function startDev(flags: string[] = [], env: Record<string, string> = { NATS_SERVER_BIN: findNatsServer() }) {
  const cwd = newProject(FILES);
  const args = ['dev', 'tasks.js', '--nats-port', '0', '--port', '0', ...ONE_EXECUTOR, ...flags];
  return { cwd, ...startCli(args, { cwd, env }) };
}

test('serves, survives a broken edit, reloads when an import changes, and leaves no child', async () => {
  const dev = startDev();
  const address = async (label: RegExp) => (await dev.line(label)).split(/ +/)[1]!;
  const server = await address(/^NATS /);
  const client = newProject({ 'tasks.js': moduleGiving('0') });
  const answer = async () => (await runCli(['run', 'tasks.js', 'One', '--server', server], { cwd: client })).stdout;
  await dev.line(/^Serving tasks\.js on node-1 \(pid \d+\)/);
  expect((await fetch(await address(/^Dashboard /))).status).toBe(200);

  writeFileSync(join(dev.cwd, 'answer.js'), 'export const answer = ;');
  await dev.line(/last working code is still served/);
  expect(dev.output.stderr).toContain('MODULE_FAILED');
  expect(await answer()).toBe('1\n');

  writeFileSync(join(dev.cwd, 'answer.js'), 'export const answer = 22;');
  await dev.line(/^Reloaded/);
  expect(await answer()).toBe('22\n');

  const children = descendantsOf(dev.pid);
  expect(children.length).toBeGreaterThanOrEqual(4);
  dev.signal('SIGINT');
  expect(await dev.exited).toMatchObject({ code: 0 });
  await expect.poll(() => children.filter(isRunning)).toEqual([]);
});

test('leaves no child even when it is killed', async () => {
  const dev = startDev();
  await dev.line(/^Serving/);
  const children = descendantsOf(dev.pid);
  expect(children.length).toBeGreaterThanOrEqual(4);
  dev.kill();
  await expect.poll(() => children.filter(isRunning)).toEqual([]);
});

test('says how to install a missing nats-server', async () => {
  expect(await startDev([], { PATH: newProject({}), NATS_SERVER_BIN: '' }).exited).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/No nats-server is on PATH\. Install it with ".*install.*NATS_SERVER_BIN/),
  });
});

test('says so when the port for NATS is taken', async () => {
  const { port } = await testServer();
  expect(await startDev(['--nats-port', String(port)]).exited).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/address already in use[\s\S]*--nats-port/),
  });
});

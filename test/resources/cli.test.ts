import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { compiled } from '../support/compiled.js';
import { testServer } from '../support/grids.js';
import { CLI, runCli, startNodeProcess } from '../support/processes.js';
import { NeedsFourGpus } from './tasks.js';

const module = await compiled('./tasks.ts', import.meta.url);
const HINT = /Jobs of task "Waits" fill the slots of 1 node, and only wait\..*resources: \{ slots: 0\.01 \}/;

test('nodes shows resources, and doctor and the progress line suggest a fraction of a slot', async () => {
  const { url } = await testServer();
  await startNodeProcess(module, url, 'a', ['--resource', 'gpu=2,memory=900', '--resource', 'disk=0.5']);
  const preload = ['--import', new URL('../cli/fixtures/as-terminal.mjs', import.meta.url).href];
  const args = [...preload, CLI, 'run', fileURLToPath(module), 'Waits', '--input', '2000', '--server', url];
  const run = spawn(process.execPath, args, { env: { ...process.env, TERM: 'xterm' } });
  onTestFinished(() => void run.kill('SIGKILL'));
  let screen = '';
  run.stderr.setEncoding('utf8').on('data', (drawn) => {
    screen += drawn;
  });
  await expect.poll(() => screen, { timeout: 20_000 }).toMatch(HINT);
  const [doctor, nodes] = await Promise.all(['doctor', 'nodes'].map((command) => runCli([command, '--server', url])));
  expect(doctor!.stdout).toMatch(HINT);
  expect(nodes!.stdout).toContain('memory=0/900,gpu=0/2,disk=0/0.5');
  expect(screen.match(/only wait/g)).toHaveLength(1);
});

test('run says what a durable task needs that no node has, and finishes once one has it', async () => {
  const { url } = await testServer();
  await startNodeProcess(module, url, 'a', ['--resource', 'gpu=1']);
  const run = spawn(process.execPath, [
    CLI,
    'run',
    fileURLToPath(module),
    NeedsFourGpus.name,
    '-i',
    '1',
    '--server',
    url,
  ]);
  onTestFinished(() => void run.kill('SIGKILL'));
  const [said] = await once(run.stderr.setEncoding('utf8'), 'data');
  expect(said).toMatch(/^Waits for: .*needs 4 gpu, and the most that any node has is 1 gpu/);
  const [[code]] = await Promise.all([once(run, 'exit'), startNodeProcess(module, url, 'b', ['--resource', 'gpu=4'])]);
  expect(code).toBe(0);
});

test.each(['gpu', 'gpu=-1', 'memory=2GB'])('--resource %s is refused with the right form', async (given) => {
  const { code, stderr } = await runCli(['node', fileURLToPath(module), '--resource', given]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('such as gpu=2')]);
});

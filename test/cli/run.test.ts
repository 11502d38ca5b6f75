import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, isRunning, runCli, startCli } from '../support/processes.js';
import { newTrail } from '../support/trail.js';
import { INLINE, moduleGiving, newProject, ONE_EXECUTOR, TASKS } from './support.js';

const DECORATED = `import { GridTask, GridTaskName } from 'rekindle';
import { square } from './maths.js';
@GridTaskName('squares')
export class Squares extends GridTask {
  *split(n: number) { for (let i = 1; i <= n; i++) yield i; }
  execute(x: number): number { return square(x); }
  reduce(values: number[]) { return values.reduce((a, b) => a + b, 0); }
}`;

test.each([
  ['an ESM project with standard decorators', { type: 'module' }, {}],
  ['a CommonJS project with legacy decorators', {}, { experimentalDecorators: true }],
])('runs a decorated TypeScript module from %s', async (_, manifest, compilerOptions) => {
  const cwd = newProject({
    'package.json': JSON.stringify(manifest),
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    'maths.ts': 'export const square = (x: number) => x * x;',
    'tasks.ts': DECORATED,
  });
  const run = await runCli(['run', 'tasks.ts', 'squares', '--input', '10', ...ONE_EXECUTOR], { cwd });
  expect(run).toMatchObject({ code: 0, stdout: '385\n', stderr: '' });
});

test('keeps stdout for the output, and exits though the module leaves a timer', async () => {
  const preamble = "console.log('loading'); setInterval(() => {}, 1000);";
  const cwd = newProject({ 'tasks.js': moduleGiving("console.log('in a job') ?? 7", preamble) });
  const run = await runCli(['run', 'tasks.js', 'One', ...ONE_EXECUTOR], { cwd });
  expect(run).toMatchObject({ code: 0, stdout: '7\n' });
  expect(run.stderr).toMatch(/loading[\s\S]*in a job/);
});

test('prints the values that JSON lacks', async () => {
  const value = `({ big: 2n ** 64n, map: new Map([[1, new Set(['a'])]]), floats: new Float64Array([0.5, NaN]),
    bytes: Buffer.from('hi'), nothing: undefined, low: -Infinity, date: new Date(0), pattern: /a/g,
    error: Object.assign(new RangeError('far'), { code: 7 }) })`;
  const cwd = newProject({ 'tasks.js': moduleGiving(value) });
  const { stdout } = await runCli(['run', 'tasks.js', 'One', ...INLINE], { cwd });
  expect(JSON.parse(stdout)).toEqual({
    big: '18446744073709551616',
    map: [[1, ['a']]],
    floats: [0.5, 'NaN'],
    bytes: 'aGk=',
    nothing: null,
    low: '-Infinity',
    date: '1970-01-01T00:00:00.000Z',
    pattern: '/a/g',
    error: { name: 'RangeError', message: 'far', code: 7 },
  });
});

test('prints all of a large output', async () => {
  const { stdout, code } = await runCli(['run', TASKS, 'large', '--input', '3000000', ...INLINE]);
  expect([code, JSON.parse(stdout).length]).toEqual([0, 3_000_000]);
});

test('ends quietly when its reader has had enough', async () => {
  const child = spawn(process.execPath, [CLI, 'run', TASKS, 'large', '--input', '3000000', ...INLINE]);
  child.stdout.once('data', () => child.stdout.destroy());
  expect(await Promise.all([once(child, 'exit'), text(child.stderr)])).toEqual([[0, null], '']);
});

test('reads input from a file saved on Windows, and from stdin', async () => {
  const saved = Buffer.from('\ufeff{\r\n  // who\r\n  "name": "Zoë 😀",\r\n}\r\n', 'utf16le');
  const cwd = newProject({ 'tasks.js': moduleGiving('input'), 'input.json': saved });
  const args = ['run', 'tasks.js', 'One', ...INLINE];
  const runs = await Promise.all([
    runCli([...args, '--input', '@input.json'], { cwd }),
    runCli([...args, '--input', '-'], { cwd, stdin: saved }),
  ]);
  for (const run of runs) expect(run).toMatchObject({ code: 0, stdout: '{"name":"Zoë 😀"}\n' });
});

test('says so when the output leaves out failed jobs', async () => {
  const run = await runCli(['run', TASKS, 'partial', ...INLINE]);
  expect(run).toMatchObject({ code: 3, stdout: '[1,3]\n' });
  expect(run.stderr).toMatch(/leaves out 1 failed job.*two is wrong/);
});

test("shows a failed job's attempts and the stack of its error, with control characters inert", async () => {
  const run = await runCli(['run', TASKS, 'throws', '--input', '"boom\\u001b[2J"', ...INLINE]);
  expect(run).toMatchObject({ code: 1, stdout: '' });
  expect(run.stderr).toMatch(/^error: Job 0 of task "throws" failed.*boom\\u001b\[2J \[JOB_FAILED\]/);
  expect(run.stderr).toMatch(/^1 +node-\d +exception +boom/m);
  expect(run.stderr).toMatch(/Caused by RangeError.*\n +at Throws.execute .*tasks\.ts:\d+[\s\S]*the deeper reason/);
  expect(run.stderr).not.toContain('\u001b');
  expect(run.stderr).not.toContain('/dist/');
});

test('Ctrl-C cancels the task, exits with 130 and leaves no executor', async () => {
  const trail = newTrail(onTestFinished);
  const run = startCli(['run', TASKS, 'gated', '--input', JSON.stringify(trail.path), ...ONE_EXECUTOR]);
  const [started] = await trail.reached(1);
  run.signal('SIGINT');
  expect(await run.exited).toMatchObject({ code: 130, stdout: '', stderr: expect.stringContaining('Cancelled task') });
  expect(trail.marks('aborted')).toHaveLength(1);
  expect(isRunning(started!.pid)).toBe(false);
});

test('--timeout fails a task that takes too long', async () => {
  const input = JSON.stringify(newTrail(onTestFinished).path);
  const run = await runCli(['run', TASKS, 'gated', '--input', input, '--timeout', '0.05s', ...INLINE]);
  expect(run).toMatchObject({ code: 1, stderr: expect.stringMatching(/50 ms.*TASK_TIMEOUT/) });
});

test('draws a progress bar and readable logs on a terminal', async () => {
  const trail = newTrail(onTestFinished);
  const flags = ['--input', JSON.stringify(trail.path), '--log-level', 'info', '--concurrency', '4', ...INLINE];
  const preload = ['--import', new URL('./fixtures/as-terminal.mjs', import.meta.url).href];
  const child = spawn(process.execPath, [...preload, CLI, 'run', TASKS, 'half-gated', ...flags], {
    env: { ...process.env, TERM: 'xterm' },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  // The bar ends in no newline, so it is read here and not line by line.
  let screen = '';
  child.stderr.setEncoding('utf8').on('data', (drawn) => {
    screen += drawn;
  });
  await expect.poll(() => screen).toMatch(/█+░+ 50% {2}2\/4 jobs/);
  trail.open();
  expect(await Promise.all([text(child.stdout), once(child, 'close')])).toEqual(['[0,1,2,3]\n', [0, null]]);
  expect(screen).toMatch(/INFO: node ready/);
  expect(screen).not.toContain('{"level"');
  expect(screen.split('\r\u001b[K').at(-1)).not.toContain('█');
});

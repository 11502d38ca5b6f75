import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { testServer } from '../support/grids.js';
import { runCli } from '../support/processes.js';
import { INLINE, moduleGiving, newProject, ONE_EXECUTOR, TASKS } from './support.js';

const IMPORT = "import { GridTask, GridTaskName, inExecutor, startGrid } from 'rekindle';";
const START = 'await startGrid({ tasks: import.meta.url });';
const withStart = (call: string) => moduleGiving('1', "import { inExecutor, startGrid } from 'rekindle';") + call;

test.each([
  [['node', TASKS, '--max-waiting', '-1'], /--max-waiting.*'-1'.*whole number of 0 or more/],
  [['run', TASKS, 'echo', '--timeout', 'soon'], /--timeout.*such as 1500 \(ms\), 30s/],
  [['run', TASKS, 'echo', '--attr', 'zone'], /--attr.*zone=eu-west/],
  [['run', TASKS, 'echo', '--input', '{a:1}'], /--input, at line 1, column 2.*double quotes/],
  [['run', TASKS, 'echo', '--input-file', 'absent.json'], /absent\.json.*Give the path of a JSON file/],
  [['run', TASKS, 'echo', '--detach'], /--detach needs --server/],
  [['run', TASKS, 'echo', '--nodes', '2', '--server', 'unused'], /Give one of them/],
  [['run', TASKS, 'echo', '--collision', 'job-stealing', '--max-waiting', '1'], /fifo and priority/],
  [['run', TASKS, 'ecko', ...INLINE], /no task named "ecko". Use one of "echo"/],
  [['run', TASKS], /missing required argument 'task'[\s\S]*rekindle run --help/],
  [['taks'], /Did you mean tasks/],
  [['run', TASKS, 'echo', '--pasword=hunter2'], /unknown option '--pasword'\n/],
])('a usage error exits with 2 and names the fix: %#', async (args, message) => {
  expect(await runCli(args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
});

test.each([
  ['is missing', undefined, /Cannot find the task module .*tasks\.js\. Give the path/],
  ['throws', "throw new TypeError('no licence')", /threw while loading: no licence[\s\S]*at .*tasks\.js:1/],
  ['exports no task', 'export const one = 1;', /exports no task\. Export a class/],
  [
    'has two tasks with one name',
    `${IMPORT} ${moduleGiving('1').replace(/^.*/, '')} export class Two extends One {} GridTaskName('One')(Two);`,
    /"One".*GridTaskName/,
  ],
  ['has a task with no job body', `${IMPORT} export class One extends GridTask { split() { return []; } }`, /execute/],
  ['starts a grid when loaded', withStart(START), /calls startGrid\(\) when it is loaded.*inExecutor/],
])('a module that %s gives one clear error', async (_, source, message) => {
  const cwd = newProject(source === undefined ? {} : { 'tasks.js': source });
  const run = await runCli(['run', 'tasks.js', 'One', ...ONE_EXECUTOR], { cwd });
  expect(run).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
  expect(run.stderr.match(/^error: /gm)).toHaveLength(1);
});

test("a module's own program, behind inExecutor(), is not run", async () => {
  const cwd = newProject({ 'tasks.js': withStart(`if (!inExecutor()) { console.log('main'); ${START} }`) });
  const run = await runCli(['run', 'tasks.js', 'One', ...ONE_EXECUTOR], { cwd });
  expect(run).toMatchObject({ code: 0, stdout: '1\n', stderr: '' });
});

test.each([
  ['unknown-policy', /"patient".*use one of "always", "never", "jobStealing".*UNKNOWN_SPI/],
  ['unsendable', /Cannot send value\.rows\[0\]\.callback: it is a function/],
])('the task %s fails with the cause', async (task, message) => {
  const run = await runCli(['run', TASKS, task, ...INLINE]);
  expect(run).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
});

test('a node exits with 1 if its module is broken or no server answers', async () => {
  const server = await testServer();
  const cwd = newProject({ 'tasks.js': "throw new Error('no licence')" });
  const args = ['node', 'tasks.js', '--executors', '1', '--server', server.url];
  const broken = await runCli(args, { cwd });
  expect(broken).toMatchObject({ code: 1, stderr: expect.stringMatching(/error: .*no licence.*MODULE_FAILED/) });
  await server.kill();
  const alone = await runCli(args, { cwd });
  expect(alone).toMatchObject({ code: 1, stderr: expect.stringMatching(/No NATS server answered.*Start one/) });
});

test('--version and --help exit with 0, on stdout', async () => {
  const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  expect(await runCli(['--version'])).toMatchObject({ code: 0, stdout: `${version}\n` });
  expect(await runCli(['node', '--help'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/REKINDLE_EXECUTORS[\s\S]*Examples:\n {2}rekindle node/),
  });
});

import {
  alwaysFailover,
  GridError,
  GridTask,
  GridTaskName,
  GridTaskOptions,
  GridTaskSpis,
  jobStealingFailover,
} from 'rekindle';
import { expect, test } from 'vitest';
import { failureOf, testGrid } from '../support/grids.js';
import { startNatsServer } from '../support/nats-server.js';
import { inlineGrid, taskOf } from './inline.js';

async function expectRefusal(attempt: () => unknown, code: string, message: RegExp) {
  const error = await failureOf(Promise.resolve().then(attempt));
  expect(error).toBeInstanceOf(GridError);
  expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
}

const echo = () => taskOf((x) => x).Task;
const fixture = (name: string) => new URL(`./fixtures/${name}`, import.meta.url);

test.each<[any, RegExp]>([
  [{ nodes: -1 }, /nodes must be a whole number/],
  [{ concurrency: -1 }, /concurrency must be a whole number from 1.*not -1/],
  [{ executors: 1.5 }, /executors must be a whole number/],
  [{ topologyWait: -1 }, /topologyWait must be a time in ms/],
  [{ failureDetectionTimeout: '5s' }, /failureDetectionTimeout must be a time in ms.*"5s"/],
  [{ server: 'nats://127.0.0.1' }, /has no option "server".*"servers"/],
  [{ nodes: [{ concurrency: 0 }] }, /concurrency must be/],
  [{ failoverSpi: alwaysFailover }, /failoverSpi must be an SPI/],
  [{ failoverSpi: { mine: () => null } }, /failoverSpi "mine" must be XState actor logic/],
  [{ tasks: undefined }, /A node needs tasks to serve/],
  [{ isolation: 'process' }, /Set tasks to its path or URL/],
])('startGrid refuses %o', (options, message) =>
  expectRefusal(() => inlineGrid(echo(), options), 'INVALID_OPTION', message),
);

test.each<[any, RegExp]>([
  [{ timeout: -1 }, /timeout must be a time in ms/],
  [{ timeout: 2 ** 31 }, /timeout must be a time in ms/],
  [{ jobTimeout: Number.NaN }, /jobTimeout must be a time in ms/],
  [{ signal: new AbortController() }, /signal must be an AbortSignal/],
  [{ order: 'random' }, /order must be one of "split", "arrival"/],
  [{ timeOut: 5 }, /has no option "timeOut".*"timeout"/],
  [5000, /takes an object of options/],
])('submit throws, and execute rejects, for the options %o', async (options, message) => {
  const Task = echo();
  const grid = await inlineGrid(Task);
  expect(() => grid.submit(Task, [], options)).toThrow(message);
  await expect(grid.execute(Task, [], options)).rejects.toMatchObject({ code: 'INVALID_OPTION' });
});

test.each<[string, () => unknown, RegExp]>([
  ['a negative allowance', () => alwaysFailover({ maximumFailoverAttempts: -1 }), /0 or more, not -1/],
  ['a negative count of losses', () => jobStealingFailover({ maximumNodeLosses: -1 }), /maximumNodeLosses must be/],
  ['an empty task name', () => GridTaskName(''), /name must be a string of 1 to/],
  ['a misspelt SPI', () => GridTaskSpis({ failover: 'never' } as any), /no option "failover".*"failoverSpi"/],
  ['a negative window', () => GridTaskOptions({ window: -1 }), /window must be/],
])('%s is refused where it is written', (_, attempt, message) => expectRefusal(attempt, 'INVALID_OPTION', message));

const withMembers = (members: object) => {
  class Odd extends GridTask {}
  Object.assign(Odd.prototype, members);
  return Odd;
};
const [split, execute] = [() => [1], () => 1];

test.each<[string, any, RegExp]>([
  ['no job body', withMembers({ split }), /"Odd" has no job body. Give it an execute/],
  ['neither split nor map', withMembers({ execute }), /split/],
  ['both split and map', withMembers({ split, map: split, execute }), /both split\(\) and map\(\)/],
  ['both reduce and fold', withMembers({ split, execute, reduce: execute, fold: execute }), /both reduce/],
  ['fold but no initial', withMembers({ split, execute, fold: execute }), /no initial\(\). Add one/],
  ['finish but no fold', withMembers({ split, execute, finish: execute }), /finish\(\) but no fold/],
  ['an instance in place of its class', new (echo())(), /Pass the class itself/],
  ['no GridTask above it', class Stray {}, /extends GridTask, but got "Stray"/],
])('a task with %s is refused', async (_, task, message) => {
  const grid = await inlineGrid(echo());
  await expectRefusal(() => grid.execute(task), 'INVALID_TASK', message);
});

test('two tasks with one name are refused', () =>
  expectRefusal(() => inlineGrid([echo(), echo()]), 'INVALID_TASK', /Two tasks are named "Sample". Rename one/));

test('an unknown policy name fails at submit, and the known ones are listed', async () => {
  const Task = GridTaskSpis({ failoverSpi: 'patent' })(echo());
  const grid = await inlineGrid(Task, { failoverSpi: { patient: alwaysFailover() } });
  await expectRefusal(() => grid.submit(Task, []), 'UNKNOWN_SPI', /"patent".*"patient", "always", "never", "jobSteal/);
});

test('an argument that cannot be sent is refused by its path, and its job never starts', async () => {
  const { Task, starts } = taskOf((x) => x);
  const grid = await inlineGrid(Task);
  const arg = { rows: [1, { 'on done': () => {} }] };
  await expectRefusal(() => grid.execute(Task, [arg]), 'NOT_SENDABLE', /\.rows\[1\]\["on done"\]: it is a function/);
  expect(starts).toEqual([]);
});

test('a value that cannot be sent fails its job once, by its path', async () => {
  const { Task, starts } = taskOf(() => ({ pending: Promise.resolve() }));
  const grid = await inlineGrid(Task);
  await expectRefusal(() => grid.execute(Task, [1]), 'JOB_FAILED', /\.pending: it is a Promise/);
  expect(starts).toHaveLength(1);
});

test.each([
  ['is missing', 'absent.mjs', /Cannot find the task module .*absent\.mjs/],
  ['throws', 'throws.mjs', /throws\.mjs threw while loading: no licence/],
  ['exports no task', 'no-task.mjs', /exports no task. Export a class that extends GridTask/],
])('startGrid refuses a module that %s', (_, name, message) =>
  expectRefusal(() => testGrid({ tasks: fixture(name), nodes: 1, executors: 1 }), 'MODULE_FAILED', message),
);

test('startGrid names the address at which no server listens', async () => {
  const server = await startNatsServer({ jetstream: false });
  await server.stop();
  await expectRefusal(() => testGrid({ servers: server.url }), 'CONNECTION_FAILED', new RegExp(`:${server.port}`));
});

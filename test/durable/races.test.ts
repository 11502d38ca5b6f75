import { defineTask, GridTask, GridTaskDurable, type JobContext, type RunOptions } from '@rekindle/core';
import { MemoryNetwork } from '@rekindle/memory';
import { Subjects } from '@rekindle/protocol';
import { Client, DEFAULT_TIMING, inlineWorkers, type TaskRun, WorkerNode } from '@rekindle/runtime';
import { fifoCollision } from '@rekindle/spi';
import { pino } from 'pino';
import { describe, expect, test } from 'vitest';
import { NO_PROGRESS } from '../../packages/runtime/src/durable/ending.js';
import { StoredTask } from '../../packages/runtime/src/durable/stored-task.js';
import { Host, interceptStore } from '../../packages/testing/src/host.js';
import { TestClock } from '../../packages/testing/src/manual-clock.js';
import { seededRandom } from '../../packages/testing/src/seeded-random.js';
import { SimulatedStore } from '../../packages/testing/src/simulator/store.js';

/* A process may stall or die between any two calls to the store, so most of these tests try each such moment in turn. */

const timing = { ...DEFAULT_TIMING, failureDetectionTimeout: 400, orphanTimeout: 1000 };
/** Long enough for a new node to find a task that no queue entry names, and to run it. */
const WHILE = 1500;
const TWO_ROUNDS = 6000;
const limit = 20_000;

function startWorld() {
  const clock = new TestClock();
  const network = new MemoryNetwork({ clock });
  const store = new SimulatedStore(clock);
  const common = { random: seededRandom(1), log: pino({ level: 'silent' }), subjects: new Subjects('races'), timing };
  const code = { isBroken: false, starts: [] as string[], values: 0 };
  /** Of each owner that has started a run. */
  const terms: number[] = [];
  const observer = (run: TaskRun) => terms.push(run.rules.term);

  /** The second job is the one that can break. */
  @GridTaskDurable()
  class Pair extends GridTask {
    split(ms: number) {
      return [ms, ms + 5];
    }
    async execute(ms: number, job: JobContext) {
      code.starts.push(job.id);
      await clock.sleep(ms);
      if (ms >= 100) await job.saveCheckpoint('half', true);
      if (job.index === 1 && code.isBroken) throw new Error('Broken.');
      code.values++;
      return job.index;
    }
  }

  function addOrigin() {
    let trap: { calls: number; spring(): unknown } | undefined;
    const trapped = interceptStore(store, async (call) => {
      if (trap && trap.calls-- === 0) await trap.spring();
      return call();
    });
    const host = new Host(clock, network.connect('origin'), trapped);
    const client = new Client({ ...common, ...host.ports }, { spis: {}, observer });
    const origin = {
      host,
      client,
      wasStruck: false,
      /** Strikes just before a call takes effect. A stall or a blink ends by itself. */
      strikeAtCall(calls: number, how: 'stall' | 'blink' | 'kill', meanwhile: () => unknown = addNode) {
        const spring = async () => {
          origin.wasStruck = true;
          if (how === 'kill') return new Promise(() => host.kill());
          host.freeze();
          await meanwhile();
          await clock.sleep(how === 'stall' ? WHILE : 0);
          host.thaw();
        };
        trap = { calls, spring };
      },
    };
    return origin;
  }

  function addNode() {
    const host = new Host(clock, network.connect('node'), store);
    const tasks = new Map([['Pair', defineTask(Pair)]]);
    const spawn = inlineWorkers({ tasks, spis: {}, clock: host, random: common.random, observer } as never);
    const size = { executors: 1, concurrency: 2, resources: {}, recycleAfter: Infinity, collision: fifoCollision() };
    return {
      host,
      node: new WorkerNode({ ...common, ...host.ports }, { name: 'node', attributes: {}, spawn, ...size }),
    };
  }

  const outcomeOf = (task: { result: Promise<unknown> }) =>
    clock.until(
      task.result.catch((error) => error.code),
      { limit },
    );
  const stored = async () => [...(await store.allKeys('lasting')), ...(await store.allKeys('queue'))];
  return { clock, network, store, code, terms, Pair, addOrigin, addNode, outcomeOf, stored };
}

/** A grid on which the tasks with these ids have failed, and whose code is now mended. */
async function afterFailures(...ids: string[]) {
  const world = startWorld();
  const origin = world.addOrigin();
  world.addNode();
  world.code.isBroken = true;
  for (const id of ids) expect(await world.outcomeOf(origin.client.submit(world.Pair, 1, { id }))).toBe('JOB_FAILED');
  await world.clock.advance(10);
  Object.assign(world.code, { isBroken: false, starts: [] });
  return { ...world, origin };
}

/** `attempt` says whether its process made that many calls. */
async function atEachCall(attempt: (calls: number) => Promise<boolean>) {
  let calls = 0;
  while (await attempt(calls)) calls++;
  expect(calls).toBeGreaterThan(3);
}

describe.each<[string, RunOptions, boolean]>([
  ['with a chosen id', { id: 'chosen' }, true],
  ['and waits for its acceptance', {}, true],
  ['as a draft', {}, false],
])('a process that submits a task %s, and stalls,', (_, options, asksAcceptance) => {
  async function submit(calls: number, isBroken: boolean) {
    const world = startWorld();
    const origin = world.addOrigin();
    world.addNode();
    await world.clock.advance(50);
    world.code.isBroken = isBroken;
    origin.strikeAtCall(calls, 'stall');
    const task = origin.client.submit(world.Pair, 70, options);
    if (asksAcceptance) void task.accepted;
    const outcome = await world.outcomeOf(task);
    const { wasStruck } = origin;
    await world.clock.advance(WHILE + 500);
    return { ...world, origin, id: task.outlet.id, outcome, wasStruck };
  }

  test('runs no job twice and leaves nothing behind', () =>
    atEachCall(async (calls) => {
      const { outcome, code, terms, stored, wasStruck } = await submit(calls, false);
      expect(terms, `at call ${calls}`).toEqual([...new Set(terms)]);
      expect([calls, outcome, code.starts.length, await stored()]).toEqual([calls, [0, 1], 2, []]);
      return wasStruck;
    }));

  test('keeps the work of a task that fails', () =>
    atEachCall(async (calls) => {
      const { clock, outcome, outcomeOf, code, addOrigin, id, wasStruck } = await submit(calls, true);
      Object.assign(code, { isBroken: false, starts: [] });
      const retried = await outcomeOf(await clock.until(addOrigin().client.durable.retry(id)));
      expect([calls, outcome, retried, code.starts]).toEqual([calls, 'JOB_FAILED', [0, 1], [`${id}/1`]]);
      return wasStruck;
    }));
});

test('a retry whose caller dies either runs soon or never, even behind another failed task', () =>
  atEachCall(async (calls) => {
    const { clock, store, code, origin, addOrigin, addNode, stored } = await afterFailures('older', 'task');
    origin.strikeAtCall(calls, 'kill');
    void origin.client.durable.retry('task');
    await clock.advance(TWO_ROUNDS);
    const { state } = await clock.until(addOrigin().client.durable.status('task'));
    const starts = state === 'done' ? ['task/1'] : [];
    expect([calls, state]).toEqual([calls, expect.stringMatching(/done|failed/)]);

    store.endRetention();
    addNode();
    await clock.advance(TWO_ROUNDS);
    expect([calls, code.starts, await stored()]).toEqual([calls, starts, []]);
    return state === 'failed' || (origin.wasStruck && calls < 20);
  }));

test('a retry in a grid that is stopping takes effect, and its handle does not hang', async () => {
  const { origin, addOrigin, outcomeOf } = await afterFailures('task');
  const retried = origin.client.durable.retry('task').then(({ result }) => result);
  void origin.client.stop();
  expect(await outcomeOf({ result: retried })).toBe('GRID_STOPPED');
  expect(await outcomeOf(await addOrigin().client.durable.attach('task'))).toEqual([0, 1]);
});

test.each([1, 3])(
  'a retry straight after a cancel runs the task again, with %i of each in the queue',
  async (times) => {
    const { clock, Pair, addOrigin, addNode, outcomeOf } = startWorld();
    const { client } = addOrigin();
    let task = client.submit(Pair, 1, { id: 'task', detach: true });
    await clock.until(task.accepted);
    for (let time = 0; time < times; time++) {
      task.outlet.cancel();
      task = await clock.until(client.durable.retry('task'));
    }
    addNode();
    expect(await outcomeOf(task)).toEqual([0, 1]);
  },
);

test('a task that is cancelled from elsewhere as it finishes keeps its values for a retry', () =>
  atEachCall(async (calls) => {
    const { clock, code, Pair, addOrigin, addNode, outcomeOf } = startWorld();
    const [owner, other] = [addOrigin(), addOrigin()];
    addNode();
    await clock.until(owner.client.submit(Pair, 1, { id: 'task' }).accepted);
    let values = 0;
    owner.strikeAtCall(calls, 'blink', () => {
      values = code.values;
      return other.client.durable.cancel('task');
    });
    await clock.advance(WHILE);
    if ((await other.client.durable.status('task')).state === 'done') return calls <= 3;
    code.starts = [];
    expect(await outcomeOf(await clock.until(other.client.durable.retry('task')))).toEqual([0, 1]);
    expect(code.starts.length, `at call ${calls}`).toBeLessThanOrEqual(2 - values);
    return true;
  }));

test('a retry does not take late word of the earlier failure for its own outcome', () =>
  atEachCall(async (calls) => {
    const { clock, code, Pair, addOrigin, addNode, outcomeOf } = startWorld();
    const [owner, origin] = [addOrigin(), addOrigin()];
    addNode();
    code.isBroken = true;
    await clock.advance(50);
    // Its word to handles is held back until the retry is under way.
    const { connection } = owner.host;
    const publish = connection.publish.bind(connection);
    const held: Parameters<typeof publish>[] = [];
    connection.publish = (...message) =>
      void (message[0].includes('.task.') ? held.push(message) : publish(...message));
    expect(await outcomeOf(owner.client.submit(Pair, 1, { id: 'task' }))).toBe('JOB_FAILED');
    await clock.advance(10);
    code.isBroken = false;
    origin.strikeAtCall(calls, 'blink', () => {
      for (const message of held) publish(...message);
      return clock.sleep(1);
    });
    const retried = await clock.until(origin.client.durable.retry('task'));
    const { wasStruck } = origin;
    expect(await outcomeOf(retried), `at call ${calls}`).toEqual([0, 1]);
    return wasStruck;
  }));

test('a former owner never replaces the status of a task that has ended, however often it writes', async () => {
  const { clock, store } = startWorld();
  const open = () => new StoredTask({ store, world: { clock, random: Math.random } }, 'task');
  const status = { term: 1, retries: 0, progress: NO_PROGRESS, subtasks: [] };
  const owner = open();
  await open().writeStatus({ ...status, state: 'ended' });
  for (const state of ['running', 'starting'] as const) await owner.writeStatus({ ...status, state });
  expect(await open().readStatus()).toMatchObject({ state: 'ended' });
});

test('a node frees the slots of attempts that it has offered to a new owner, whose task then times out', async () => {
  for (let timeout = 40; timeout < 250; timeout += 10) {
    const { clock, network, Pair, addOrigin, addNode } = startWorld();
    const { client } = addOrigin();
    const { node } = addNode();
    await clock.advance(50);
    network.route = () => [10];
    // Its two jobs will soon wait for an owner, to save a checkpoint.
    client.submit(Pair, 100, { id: 'task', timeout });
    await clock.advance(30);
    expect(node.report().running).toBe(2);
    void client.stop();
    await clock.advance(WHILE);
    expect([timeout, node.report().running, node.keptTasks]).toEqual([timeout, 0, []]);
  }
});

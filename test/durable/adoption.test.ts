import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { failureOf, testGrid } from '../support/grids.js';
import { isRunning, type NodeProcess } from '../support/processes.js';
import { journalled, newPlan, processesOn, quickGrid, sharedServer, TASKS } from './harness.js';
import { journalOf } from './raw-store.js';
import { ModuleState, Numbers, upTo, Witnessed } from './tasks.js';

const newPlace = sharedServer();
const ADOPTED = /"msg":"adopted a durable task"/;
const CONFIG = fileURLToPath(new URL('./config.ts', import.meta.url));

const adopterAmong = (nodes: NodeProcess[]) => Promise.any(nodes.map((node) => node.line(ADOPTED).then(() => node)));

test('a caller is killed after 4 of 10 jobs, and a new process gets the full result without repeating them', async () => {
  const { options, startNode, startCaller } = processesOn(newPlace());
  const { plan, open, starts } = newPlan(10, 4);
  const caller = startCaller(plan, 't1');
  await Promise.all([startNode('a', []), caller.line(/^journalled 4$/)]);
  caller.kill();
  await caller.exited;
  const task = await (await testGrid(options)).attach('t1');
  open();
  expect(await task.result).toEqual(upTo(10));
  expect(starts().slice(0, 4)).toEqual([1, 1, 1, 1]);
});

test('the owner is killed three times in one task, and no journalled job starts again', async () => {
  const { options, startNode } = processesOn(newPlace());
  const nodes = new Set(await Promise.all(['a', 'b', 'c', 'd'].map((name) => startNode(name))));
  const { plan, open, starts } = newPlan(12, 3, 6, 9);
  const task = (await testGrid(options)).submit(Numbers, plan, { detach: true });
  let owner = await adopterAmong([...nodes]);
  const settled: number[] = [];
  for (const hold of [3, 6, 9]) {
    await journalled(task, hold);
    settled.push(...starts().slice(settled.length, hold));
    owner.kill();
    nodes.delete(owner);
    owner = await adopterAmong([...nodes]);
    open(hold);
  }
  expect(await task.result).toEqual(upTo(12));
  expect(starts().slice(0, 9)).toEqual(settled);
});

test('of two nodes that race for many tasks, exactly one adopts each', async () => {
  const place = newPlace();
  const { options, startNode } = processesOn(place);
  const nodes = await Promise.all([startNode('a'), startNode('b')]);
  const grid = await testGrid(options);
  const { plan, open } = newPlan(2, 1);
  const ids = upTo(12).map((n) => `task${n}`);
  const submitter = await testGrid(options);
  await Promise.all(ids.map((id) => journalled(submitter.submit(Numbers, plan, { id }), 1)));
  // Both nodes hear of each release in the same instant.
  await submitter.stop();
  const adoptions = () => nodes.flatMap((node) => node.logs()).filter(({ msg }) => msg === 'adopted a durable task');
  await expect.poll(() => adoptions().length).toBeGreaterThanOrEqual(ids.length);
  for (const id of ids) {
    const claims = (await journalOf(place, id)).filter(({ type }) => type === 'claim');
    expect(claims.map(({ term }) => term)).toEqual([1, 2]);
  }
  open();
  for (const id of ids) expect(await (await grid.attach(id)).result).toEqual([1, 2]);
  expect(
    adoptions()
      .map(({ taskId }) => taskId)
      .sort(),
  ).toEqual(ids.toSorted());
});

test.each(['while its new owner runs', 'after its new owner has finished'])(
  'a frozen owner that thaws %s is fenced, and its handle follows to the result',
  async (when) => {
    const place = newPlace();
    const { options, startNode, startCaller } = processesOn(place);
    const { plan, open, starts } = newPlan(9, 3, 6);
    const caller = startCaller(plan, 'task');
    const [node] = await Promise.all([startNode('a'), caller.line(/^journalled 3$/)]);
    caller.freeze();
    // These results wait for the frozen owner, which will try to journal them.
    open(3);
    await node.line(ADOPTED);
    const task = await (await testGrid(options)).attach('task');
    await journalled(task, 6);
    if (when === 'while its new owner runs') {
      caller.thaw();
      await caller.line(/another owner has taken the task/);
      const terms = (await journalOf(place, 'task')).map(({ owner }) => owner.term);
      expect(terms).toEqual(terms.toSorted());
    }
    open(6);
    expect(await task.result).toEqual(upTo(9));
    caller.thaw();
    const stdout = expect.stringContaining(`output ${JSON.stringify(upTo(9))}`);
    expect(await caller.exited).toEqual({ code: 0, signal: null, stdout, stderr: expect.any(String) });
    expect(starts().slice(0, 3)).toEqual([1, 1, 1]);
  },
);

test('an owner that stops or drains hands over without waiting to be missed', async () => {
  // Nothing but a release can move the task within the test's time.
  const [place, patient] = [newPlace(), { failureDetectionTimeout: 600_000 }];
  const { grid, addNode } = await quickGrid(place, [Numbers], patient);
  const { grid: submitter } = await quickGrid(place, [], patient);
  const first = await addNode();
  const { plan, open, starts } = newPlan(6, 2, 4);
  const submitted = submitter.submit(Numbers, plan, { id: 'task' });
  await journalled(submitted, 2);
  await submitter.stop();
  expect(await failureOf(submitted.result)).toMatchObject({
    code: 'GRID_STOPPED',
    message: expect.stringContaining('grid.attach("task")'),
  });
  const task = await grid.attach('task');
  open(2);
  await journalled(task, 4);
  const settled = starts().slice(0, 4);
  await addNode();
  await first.drain();
  const handovers = async () =>
    (await journalOf(place, 'task')).map(({ type }) => type).filter((type) => type !== 'batch');
  await expect.poll(handovers).toEqual(['claim', 'release', 'claim', 'release', 'claim']);
  open(4);
  expect(await task.result).toEqual(upTo(6));
  expect(starts().slice(0, 4)).toEqual(settled);
});

test('a node without the named policy says why it does not adopt; one with it runs it in a process apart', async () => {
  const { options, startNode } = processesOn(newPlace());
  const lacking = await startNode('lacking');
  const { plan, trail, open } = newPlan(3, 2);
  const task = (await testGrid({ ...options, config: CONFIG })).submit(Witnessed, plan, { id: 'task', detach: true });
  expect(JSON.parse(await lacking.line(/not adopting/))).toMatchObject({
    taskId: 'task',
    reason: expect.stringMatching(/failoverSpi "witnessed", which is not configured/),
  });
  expect(trail.marks()).toEqual([]);
  const able = await startNode('able', ['--config', CONFIG]);
  open();
  expect(await task.result).toEqual(upTo(3));
  expect(await adopterAmong([lacking, able])).toBe(able);
  const policyPid = Number.parseInt(readFileSync(join(trail.path, 'policy'), 'utf8'), 10);
  expect([process.pid, lacking.pid, able.pid, ...trail.marks().map(({ pid }) => pid)]).not.toContain(policyPid);
  able.kill();
  await expect.poll(() => isRunning(policyPid)).toBe(false);
});

test('a node whose coordinator process is killed takes the task up again', async () => {
  const { options } = processesOn(newPlace());
  const grid = await testGrid({ ...options, tasks: TASKS, executors: 1 });
  const { plan, open, starts } = newPlan(4, 2);
  const task = grid.submit(Numbers, plan, { detach: true });
  await journalled(task, 2);
  const [, coordinator] = grid.localNodes[0]!.pids;
  process.kill(coordinator!, 'SIGKILL');
  open();
  expect(await task.result).toEqual(upTo(4));
  expect(starts().slice(0, 2)).toEqual([1, 1]);
});

test('a fold that counts in a module variable fails in its new owner, and gives no wrong answer', async () => {
  const { options, startNode } = processesOn(newPlace());
  const nodes = await Promise.all([startNode('a'), startNode('b')]);
  const { plan, open } = newPlan(60, 55);
  const task = (await testGrid(options)).submit(ModuleState, plan, { detach: true });
  await journalled(task, 55);
  const owner = await adopterAmong(nodes);
  owner.kill();
  await owner.exited;
  open();
  expect(await failureOf(task.result)).toMatchObject({
    code: 'NOT_REPEATABLE',
    message: expect.stringContaining('keep state in the accumulator or in fields'),
  });
});

import { registerType } from 'rekindle';
import { expect, onTestFinished, test } from 'vitest';
import { journalled, quickGrid, sharedServer } from '../durable/harness.js';
import { compiled } from '../support/compiled.js';
import { failureOf, testGrid } from '../support/grids.js';
import { runCli, startProcess } from '../support/processes.js';
import { newTrail } from '../support/trail.js';
import { range } from '../tasks/inline.js';
import { Careless, Money, Picky, picky, Resumed, Total } from './money-tasks.js';

const tasks = await compiled('./money-tasks.ts', import.meta.url);
const newPlace = sharedServer();
const order = (count: number) => ({ prices: range(count).map((cents) => new Money(cents)), fee: new Money(100) });

test('a registered type crosses processes in inputs, arguments, shared data, values and checkpoints', async () => {
  const grid = await testGrid({ ...newPlace(), tasks, nodes: 2, executors: 1 });
  expect((await grid.execute(Total, order(3))).cents).toBe(303);
  const [resumed] = await grid.execute(Resumed, new Money(21));
  expect(resumed?.cents).toBe(42);
});

test('an accumulator of that type survives a change of owner', async () => {
  const trail = newTrail(onTestFinished);
  const { grid, addNode } = await quickGrid(newPlace(), [Total]);
  const owner = await addNode();
  const task = grid.submit(Total, { ...order(60), hold: { from: 55, trail: trail.path } }, { detach: true });
  await journalled(task, 55);
  await owner.kill();
  await addNode();
  trail.open();
  expect((await task.result).cents).toBe(60 * 100 + (59 * 60) / 2);
});

test('a stored output opens where the type is registered, is named elsewhere, and is printed encoded', async () => {
  const place = newPlace();
  const { grid, addNode } = await quickGrid(place, [Total]);
  await addNode();
  await grid.execute(Total, order(2), { id: 'paid' });
  await expect(grid.execute(Total, { ...order(2), fee: new Money(7) }, { id: 'paid' })).rejects.toMatchObject({
    code: 'TASK_ID_CONFLICT',
  });

  const attach = `import { startGrid } from 'rekindle';
    const grid = await startGrid(${JSON.stringify(place)});
    const task = await grid.attach('paid');
    for (const read of [task.result, grid.status('paid')]) await read.catch((error) => console.log(error.code, error.message));
    await grid.stop();`;
  const [stranger, command] = await Promise.all([
    startProcess(['--input-type=module', '--eval', attach]).exited,
    runCli(['attach', 'paid', '--server', String(place.servers), '--grid', place.grid]),
  ]);
  expect(stranger).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^(UNKNOWN_TYPE .*"money".*\n){2}$/),
    stderr: '',
  });
  expect(command).toMatchObject({ code: 0, stdout: '{"cents":201}\n' });
  expect((await (await grid.attach('paid', Total)).result).cents).toBe(201);
});

test('status shows that type in outputs and failures, and a retry gets it back from the store', async () => {
  const place = newPlace();
  const { grid, addNode } = await quickGrid(place, [Picky]);
  await addNode();
  const centsOf = (amounts: (Money | undefined)[] = []) => amounts.map((amount) => amount?.cents);
  await grid.execute(Picky, order(3).prices, { id: 'picky', partialResults: true });

  const { output, failures } = await grid.status('picky', Picky);
  expect(centsOf(output)).toEqual([0, 4]);
  expect(centsOf(failures.map(({ arg }) => arg))).toEqual([1]);
  const printed = await runCli(['status', 'picky', '--json', '--server', String(place.servers), '--grid', place.grid]);
  expect(JSON.parse(printed.stdout)).toMatchObject({
    output: [{ cents: 0 }, { cents: 4 }],
    failures: [{ arg: { cents: 1 } }],
  });

  picky.refuses = false;
  expect(centsOf(await (await grid.retry('picky', Picky)).result)).toEqual([0, 2, 4]);
});

test('under partialResults, a value that cannot be sent or read fails the task, and an error only its job', async () => {
  const grid = await testGrid({ tasks, nodes: 1, executors: 1 });
  const partial = { partialResults: true };
  expect(await failureOf(grid.execute(Careless, 'return', partial))).toMatchObject({
    code: 'JOB_FAILED',
    cause: { code: 'NOT_SENDABLE', message: expect.stringContaining('registerType(Unregistered') },
  });
  expect(await grid.execute(Careless, 'progress', partial)).toEqual([0, 2]);

  class OnlyHere extends Money {}
  registerType(OnlyHere, { name: 'only-here', encode: ({ cents }) => cents, decode: (cents) => new OnlyHere(cents) });
  const unknown = { code: 'JOB_FAILED', cause: { code: 'UNKNOWN_TYPE' } };
  expect(await failureOf(grid.execute(Resumed, new OnlyHere(1), partial))).toMatchObject(unknown);
  expect(await failureOf(grid.execute(Total, { ...order(1), fee: new OnlyHere(1) }, partial))).toMatchObject(unknown);
});

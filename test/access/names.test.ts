import { GridTaskName, startGrid } from 'rekindle';
import { expect, test } from 'vitest';
import { failureOf, testGrid } from '../support/grids.js';
import { startNatsServer } from '../support/nats-server.js';
import { Checkpoints, DurableCheckpoints } from './tasks.js';

const { url: servers } = await startNatsServer();

/** Each would match or collide with another, or break a subject or a stream name, if it were used as it is. */
const NAMES = [
  'a',
  'A',
  'a.b',
  'a_b',
  'a b',
  'a=002eb',
  'a.*',
  '*',
  '>',
  '.',
  'a\r\nb\t',
  '../a\\',
  '__proto__',
  '火🔥',
];
const LONGEST = '火'.repeat(200);

const named = (name: string) => GridTaskName(name)(class extends DurableCheckpoints {});

test('grids with awkward names are all separate, in their messages and in their stores', async () => {
  const names = [...NAMES, LONGEST.slice(0, 40)];
  const grids = await Promise.all(
    names.map((name) => testGrid({ servers, grid: name, name, tasks: [DurableCheckpoints], isolation: 'inline' })),
  );
  for (const [position, grid] of grids.entries()) {
    const node = names[position];
    expect(await grid.execute(DurableCheckpoints, ['key'], { id: 'same' })).toEqual([{ node, loaded: [0] }]);
    expect(grid.nodes().map(({ name }) => name)).toEqual([node]);
  }
});

test('awkward task names, ids and checkpoint keys stay distinct and come back as they were given', async () => {
  const names = [...NAMES, LONGEST];
  const tasks = names.map(named);
  const grid = await testGrid({ servers, tasks: [...tasks, Checkpoints], isolation: 'inline', name: LONGEST });
  expect(await grid.execute(Checkpoints, names)).toEqual([{ node: LONGEST, loaded: [...names.keys()] }]);

  const keysOf = (position: number) => names.slice(position, position + 1 + (position % 3));
  const outputs = names.map((_, position) => [{ node: LONGEST, loaded: [...keysOf(position).keys()] }]);
  const runs = names.map((id, position) => grid.execute(tasks[position], keysOf(position), { id }));
  expect(await Promise.all(runs)).toEqual(outputs);

  const other = await testGrid({ servers });
  expect(await Promise.all(names.map(async (id) => (await other.attach(id)).result))).toEqual(outputs);
  expect(await other.admin.tasks()).toEqual(
    expect.arrayContaining(names.map((name) => expect.objectContaining({ id: name, name }))),
  );
});

test('empty and overlong names are refused with the limit', async () => {
  const refusal = (text: string) => ({ code: 'INVALID_OPTION', message: expect.stringContaining(text) });
  for (const grid of ['', 'g'.repeat(41)]) {
    expect(await failureOf(startGrid({ servers, grid }))).toMatchObject(refusal('grid must be a string of 1 to 40'));
  }
  const grid = await testGrid({ servers, grid: 'limits', tasks: [Checkpoints], isolation: 'inline' });
  for (const text of ['', `${LONGEST}!`]) {
    expect(await failureOf(grid.execute(Checkpoints, [], { id: text }))).toMatchObject(refusal('1 to 200'));
    expect((await failureOf(grid.execute(Checkpoints, [text]))).cause).toMatchObject(refusal('1 to 200'));
  }
});

import { MemoryStore } from '@rekindle/memory';
import { Subjects } from '@rekindle/protocol';
import { expect, test } from 'vitest';
import { cancelStored, cancelSubtasks } from './ending.js';
import { deployedVersion, reopen } from './retry.js';
import { readTask, summaryOf } from './status.js';
import { StoredTask } from './stored-task.js';

/** A store with these tasks, each with the id of its parent. No node is up. */
async function storeOf(parents: Record<string, string | undefined>) {
  const clock: any = { now: () => 0 };
  const world = { clock, random: () => 0, subjects: new Subjects('g') };
  const services: any = { world, store: new MemoryStore({ clock, retention: 1000 }), peer: { world, notify() {} } };
  for (const [id, taskId] of Object.entries(parents)) {
    const spec: any = { submission: id, name: 'Sum', options: {}, parent: taskId && { taskId } };
    await new StoredTask(services, id).create(spec);
  }
  const stateOf = async (id: string) => summaryOf((await readTask(services, new StoredTask(services, id)))!, []).state;
  return { services, stateOf };
}

test('of two cancels the first stands, and an unknown task gets no end', async () => {
  const { services, stateOf } = await storeOf({ t: undefined });
  const first = await cancelStored(services, 't', 'First.');
  expect(await cancelStored(services, 't', 'Second.')).toEqual(first);
  expect([await stateOf('t'), await cancelStored(services, 'other', 'Why.')]).toEqual(['cancelled', undefined]);
});

test('a parent cancels its own subtasks, and not one that it only joined', async () => {
  const { services, stateOf } = await storeOf({ own: 't', joined: 'other' });
  await cancelSubtasks(services, 't', [{ id: 'own' }, { id: 'joined' }] as any);
  expect([await stateOf('own'), await stateOf('joined')]).toEqual(['cancelled', 'waitingForNodes']);
});

test('two retries at once reopen the task once', async () => {
  const { services, stateOf } = await storeOf({ t: undefined });
  await cancelStored(services, 't', 'Why.');
  await Promise.all([1, 2].map(() => reopen(services, 't', () => 'any')));
  const status = await new StoredTask(services, 't').readStatus();
  expect([status?.retries, await stateOf('t')]).toEqual([1, 'waitingForNodes']);
});

test('a retry runs on the version of the newest node that serves the task', () => {
  const nodeOf = (startedAt: number, name: string, version: string): any => ({
    report: { startedAt, tasks: [{ name, version }] },
  });
  const live = [nodeOf(1, 'Sum', 'old'), nodeOf(3, 'Other', 'x'), nodeOf(2, 'Sum', 'new')];
  expect([deployedVersion('Sum', live), deployedVersion('Sum', [])]).toEqual([{ version: 'new' }, 'any']);
});

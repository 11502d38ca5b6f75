import { expect, test } from 'vitest';
import { deferred } from '../support/waiting.js';
import { Subtasks } from './subtasks.js';

function scene() {
  const out: string[] = [];
  const timers = new Set<() => void>();
  const clock: any = {
    setTimeout: (ring: () => void) => timers.add(ring) && ring,
    clearTimeout: timers.delete.bind(timers),
  };
  const answers: ReturnType<typeof deferred<number>>[] = [];
  const runner = { runSubtask: () => answers[answers.push(deferred<number>()) - 1]!.promise };
  const reports: any = { suspended: () => out.push('told: suspended') && (() => out.push('told: resumed')) };
  const subtasks = new Subtasks({ subtasks: runner, reports, clock }, (waits) =>
    out.push(waits ? 'frees slot' : 'takes slot'),
  );
  const job: any = { task: { rules: { depth: 0, term: 0 } } };
  const start = () => {
    const done = subtasks.run(job, {} as any);
    const answer = answers.at(-1)!;
    return () => Promise.all([answer.resolve(1), done]);
  };
  const wait = () => {
    for (const ring of [...timers]) timers.delete(ring) && ring();
  };
  return { subtasks, start, wait, heard: () => out.splice(0) };
}

test('a job is without its slot until the last of its subtasks ends, and its origin is told', async () => {
  const { start, wait, heard } = scene();
  const [endFirst, endSecond] = [start(), start()];
  await endFirst();
  wait();
  expect(heard()).toEqual(['told: suspended', 'frees slot']);
  await endSecond();
  wait();
  expect(heard()).toEqual(['takes slot', 'told: resumed']);
});

test('its origin does not hear of a moment between two subtasks', async () => {
  const { start, wait, heard } = scene();
  await start()();
  start();
  wait();
  expect(heard()).toEqual(['told: suspended', 'frees slot', 'takes slot', 'frees slot']);
});

test('nor of one before the job ends', async () => {
  const { subtasks, start, wait, heard } = scene();
  await start()();
  subtasks.close();
  wait();
  expect(heard()).toEqual(['told: suspended', 'frees slot', 'takes slot']);
});

import { realpathSync } from 'node:fs';
import { neverFailover } from 'rekindle';
import { describe, expect, onTestFinished, test } from 'vitest';
import { compiled } from '../support/compiled.js';
import { failureOf } from '../support/grids.js';
import { newTrail } from '../support/trail.js';
import { type Change, Changes } from './neighbour-tasks.js';
import { eventsOf, gridsServing } from './served-grids.js';

const serve = await gridsServing(await compiled('./neighbour-tasks.ts', import.meta.url));

const EFFECTS: [Change, (trail: string) => object][] = [
  ['directory', (trail) => ({ cwd: realpathSync(trail) })],
  ['umask', () => ({ umask: 0o277 })],
  ['time zone', () => ({ hour: 13 })],
  ['variables', () => ({ JOB_SETTING: 'mine', PATH: undefined })],
];

describe("a job's change to its process", () => {
  test('ends with the job, and costs no executor', async () => {
    const grid = await serve({ failoverSpi: neverFailover() });
    const trail = newTrail(onTestFinished);
    trail.open();
    const changes = EFFECTS.flatMap(([change]): Change[] => [change, 'nothing']);
    const [usual, ...states] = await grid.execute(Changes, { trail: trail.path, changes: ['nothing', ...changes] });
    expect(states).toEqual(EFFECTS.flatMap(([, effect]) => [{ ...usual, ...effect(trail.path) }, usual]));
    expect(new Set(trail.marks().map(({ pid }) => pid)).size).toBe(1);
  });

  test.each(EFFECTS)('is hidden from the jobs that start before it and after it: %s', async (change, effect) => {
    const grid = await serve({ concurrency: 3 });
    const failed = eventsOf(grid, 'job.failed');
    for (const changes of [
      ['nothing', change],
      [change, 'nothing'],
    ] satisfies Change[][]) {
      const trail = newTrail(onTestFinished);
      const task = grid.submit(Changes, { trail: trail.path, changes });
      await trail.reached(2);
      trail.open();
      const states = await task.result;
      const usual = states[changes.indexOf('nothing')];
      expect(usual).toMatchObject({ cwd: process.cwd(), hour: new Date(0).getHours(), PATH: process.env.PATH });
      expect(states[changes.indexOf(change)]).toEqual({ ...usual, ...effect(trail.path) });
      expect(usual).not.toEqual(states[changes.indexOf(change)]);
      expect(trail.marks()).toHaveLength(2);
    }
    expect(failed.filter(({ cause }) => cause !== 'interrupted')).toEqual([]);
  });

  test("is refused with the fix under 'never', if other jobs are running", async () => {
    const grid = await serve({ concurrency: 2, failoverSpi: neverFailover() });
    const { path: trail } = newTrail(onTestFinished);
    const { message } = await failureOf(grid.execute(Changes, { trail, changes: ['nothing', 'directory'] }));
    expect(message).toMatch(/^Job 1 .*the working directory.*setup\(\)/);
  });

  test('lasts if a module made it while loading', async () => {
    const grid = await serve();
    const trail = newTrail(onTestFinished);
    trail.open();
    const changes: Change[] = ['variables, by importing a module', 'nothing'];
    const states = await grid.execute(Changes, { trail: trail.path, changes });
    expect(states.map(({ JOB_SETTING }) => JOB_SETTING)).toEqual(['module', 'module']);
  });
});

import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'nats';
import { type GridOptions, type JobContext, JobFailoverError } from 'rekindle';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { mapCheckpoints } from '../spis/map-checkpoints.js';
import { inlineGrid, localNode, networkedGrid } from '../spis/workbench.js';
import { failureOf } from '../support/grids.js';
import { type NatsServer, startNatsServer } from '../support/nats-server.js';
import { startProcess } from '../support/processes.js';
import { range } from '../tasks/inline.js';
import { oneJob } from './one-job.js';

let server: NatsServer;
beforeAll(async () => {
  server = await startNatsServer({ maxPayload: 64 * 1024 });
});

const onNats = () => ({ servers: server.url, grid: randomUUID() });
const untilAborted = ({ signal }: JobContext) => once(signal, 'abort');

/** Gives a function that counts the messages in a grid's checkpoint stream. */
async function streamOf(grid: string) {
  const client = await connect({ servers: server.url });
  onTestFinished(() => client.close());
  const { streams } = await client.jetstreamManager();
  return async () => (await streams.info(`REKINDLE_${grid}_EXPIRING`)).state.messages;
}

describe.each<[string, () => GridOptions]>([
  ['in memory', () => ({})],
  ['on JetStream', onNats],
  ["through a user's own SPI", () => ({ checkpointSpi: mapCheckpoints().spi })],
])('%s', (_, options) => {
  /** Saves on the first attempt, and gives what the second, on another node, makes of it. */
  async function acrossFailover<TValue>(
    save: (job: JobContext) => Promise<unknown>,
    load: (job: JobContext) => TValue,
  ) {
    const task = oneJob(async (job) => {
      if (job.attempt > 1) return load(job);
      await save(job);
      throw new JobFailoverError('Saved.');
    });
    return (await inlineGrid([task], ['A', 'B'], options())).execute(task);
  }

  test('values come back with their types, under any key', async () => {
    const saved = Object.entries({
      'a.b': new Date(5),
      'a b': new Map([[1n, new Float64Array([0.5])]]),
      '*': null,
      '>': 0,
      'a=002eb': '',
      'ключ\n': false,
    });
    const loaded = await acrossFailover(
      (job) => Promise.all(saved.map(([key, value]) => job.saveCheckpoint(key, value))),
      (job) => Promise.all([...saved, ['unsaved']].map(([key]) => job.loadCheckpoint(key as string))),
    );
    expect(loaded).toEqual([...saved.map(([, value]) => value), undefined]);
  });

  test('of saves that overlap, the last one wins', async () => {
    const saveAll = (job: JobContext) => Promise.all(range(10).map((step) => job.saveCheckpoint('step', step)));
    expect(await acrossFailover(saveAll, (job) => job.loadCheckpoint('step'))).toBe(9);
  });

  test("a value past the broker's payload limit is kept whole, and can be replaced", async () => {
    const [older, newer] = [randomBytes(1_200_000), randomBytes(1_100_000)];
    const loaded = await acrossFailover(
      (job) => job.saveCheckpoint('big', older).then(() => job.saveCheckpoint('big', newer)),
      async (job) => newer.equals((await job.loadCheckpoint<Buffer>('big'))!),
    );
    expect(loaded).toBe(true);
  });
});

describe('a save that cannot work rejects', () => {
  test('without JetStream, with the fix named, while other tasks still run', async () => {
    const bare = await startNatsServer({ jetstream: false });
    const [saver, plain] = [oneJob((job) => job.saveCheckpoint('key', 1)), oneJob(() => 'fine', 'plain')];
    const grid = await inlineGrid([saver, plain], ['A'], { servers: bare.url });
    expect(await failureOf(grid.execute(saver))).toMatchObject({
      code: 'JOB_FAILED',
      message: expect.stringContaining('nats-server -js'),
      cause: { code: 'NO_JETSTREAM' },
    });
    expect(await grid.execute(plain)).toBe('fine');
  });

  test.each([
    ['an empty key', '', 1, /key must be a string of 1 to 200 characters/],
    ['a value that cannot be sent', 'key', { next: () => 1 }, /checkpoint\.next/],
  ])('for %s', async (_, key, value, message) => {
    const task = oneJob((job) => job.saveCheckpoint(key, value));
    await expect((await inlineGrid([task], ['A'])).execute(task)).rejects.toThrow(message);
  });

  test("with the error of a user's SPI, whose failure to clear does not fail the task", async () => {
    const broken = () => Promise.reject(new Error('The disk is full.'));
    const task = oneJob((job) => job.saveCheckpoint('key', 1).catch((error) => error.message));
    const grid = await inlineGrid([task], ['A'], { checkpointSpi: { save: broken, load: broken, clear: broken } });
    expect(await grid.execute(task)).toBe('The disk is full.');
  });

  test('for an attempt that a backup copy has superseded, and never reaches the store', async () => {
    let refusal: unknown;
    let backupSaved = false;
    const task = oneJob(async (job) => {
      if (job.attempt === 1) {
        await expect.poll(() => backupSaved).toBe(true);
        refusal = await failureOf(job.saveCheckpoint('key', 'stale'));
        return untilAborted(job);
      }
      await job.saveCheckpoint('key', 'current');
      backupSaved = true;
      await expect.poll(() => refusal).toBeDefined();
      return job.loadCheckpoint('key');
    });
    const grid = await inlineGrid([task], ['A', 'B']);
    expect(await grid.execute(task, undefined, { backupAfter: 20 })).toBe('current');
    expect(refusal).toMatchObject({ code: 'CHECKPOINT_REFUSED' });
  });
});

describe('checkpoints are removed', () => {
  test.each(['finishes', 'fails', 'is cancelled'])('from memory when the task %s', async (ending) => {
    let keysWhileRunning: string[] = [];
    const task = oneJob(async (job) => {
      await job.saveCheckpoint('key', 1);
      keysWhileRunning = await keys();
      if (ending === 'fails') throw new Error('Failed.');
      if (ending === 'is cancelled') handle.cancel();
    });
    const { grid, store } = await networkedGrid([task], ['A']);
    const keys = () => store.keys('expiring', 'checkpoint');
    const handle = grid.submit(task);
    await Promise.allSettled([handle.result]);
    expect(keysWhileRunning).toHaveLength(1);
    await expect.poll(keys).toEqual([]);
  });

  test("from JetStream as they are replaced and when the task ends, leaving another task's alone", async () => {
    const options = onNats();
    const stored = await streamOf(options.grid);
    let saved = false;
    const stayer = oneJob(async (job) => {
      if (job.attempt > 1) return job.loadCheckpoint('key');
      await job.saveCheckpoint('key', job.node.name);
      saved = true;
      return untilAborted(job);
    }, 'stayer');
    const leaver = oneJob(async (job) => {
      for (const step of range(5)) await job.saveCheckpoint('key', step);
      return stored();
    });
    const grid = await inlineGrid([stayer, leaver], ['A'], { ...options, concurrency: 2 });
    const stayed = grid.execute(stayer);
    await expect.poll(() => saved).toBe(true);
    expect(await grid.execute(leaver)).toBe(2);
    expect(await stored()).toBe(1);
    await grid.addNode({ name: 'B' });
    await localNode(grid, 'A').stop();
    expect([await stayed, await stored()]).toEqual(['A', 0]);
  });

  test('from JetStream by expiry when their origin is killed', async () => {
    const options = { ...onNats(), retention: 1500, isolation: 'inline' };
    const stored = await streamOf(options.grid);
    const program = `
      import { GridTask, startGrid } from 'rekindle';
      class Saver extends GridTask {
        split() { return [0]; }
        async execute(_, job) { await job.saveCheckpoint('key', 1); process.kill(process.pid, 'SIGKILL'); }
      }
      await (await startGrid({ ...${JSON.stringify(options)}, tasks: [Saver] })).execute(Saver);`;
    const origin = startProcess(['--input-type=module'], { stdin: program, cwd: import.meta.dirname });
    expect(await origin.exited).toMatchObject({ signal: 'SIGKILL' });
    await expect.poll(stored, { interval: 100 }).toBe(0);
  });
});

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { compiled } from '../support/compiled.js';
import { testServer } from '../support/grids.js';
import { isRunning, startNodeProcess } from '../support/processes.js';
import { newTrail } from '../support/trail.js';
import { startExample } from './support.js';

const TASKS = await compiled('../../packages/examples/src/video/tasks.ts', import.meta.url);
const MEDIA_TOOL = fileURLToPath(new URL('./fixtures/faulty-tool.mjs', import.meta.url));
const scenes = Array.from({ length: 8 }, (_, index) => ({ title: `scene ${index}`, is4k: index === 7 }));
const WHOLE_VIDEO = Buffer.concat(scenes.map(({ title }) => Buffer.alloc(2 * 2 ** 20, `frames of ${title}\n`)));
const SLOWLY = { timeout: 40_000, interval: 100 };

async function startService(env: Record<string, string>) {
  const service = startExample('video', [], { env: { PORT: '0', ...env } });
  const url = (await service.line(/^Listening/)).split(' ').at(-1);
  async function ask(method: string, id: string, body?: unknown): Promise<any> {
    const response = await fetch(`${url}/videos/${id}`, { method, body: JSON.stringify(body) });
    return { code: response.status, ...((await response.json()) as object) };
  }
  return { ...service, ask };
}

/** The tool's runs for the video `film`, in which it misbehaves once for each of `faults`. */
function newStorage(...faults: string[]) {
  const { path } = newTrail(onTestFinished);
  const folder = join(path, 'film');
  mkdirSync(folder);
  for (const name of [...faults, 'marks']) writeFileSync(join(folder, name), '');
  const runs = (step: string): any[] =>
    readFileSync(join(folder, 'marks'), 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter(({ event }) => event === step);
  return {
    path,
    hung: () => runs('encode').flatMap(({ data, pid }) => (data ? [pid] : [])),
    counts: (step: string) => scenes.map((_, chunk) => runs(step).filter(({ index }) => index === chunk).length),
  };
}

test('no finished chunk is redone when the service and the nodes are redeployed, by way of no nodes at all', async () => {
  const server = await testServer();
  const storage = newStorage('hang-3', 'hang-4', 'crash-6');
  const env = { REKINDLE_SERVER: server.url, STORAGE: storage.path };
  const flags = ['--attr', 'ffmpeg=true', '--drain-timeout', '200', '--resource', 'memory=1024'];
  const startNode = (name: string) => startNodeProcess(TASKS, server.url, name, flags, { env: { MEDIA_TOOL } });
  const [oldService, drained, killed] = await Promise.all([startService(env), startNode('a'), startNode('b')]);
  const threeDone = [{ name: 'render-chunks', done: 3 }];

  expect(await oldService.ask('PUT', 'film', scenes)).toEqual({ code: 202, id: 'film' });
  await expect.poll(storage.hung, SLOWLY).toHaveLength(2);
  await expect.poll(() => oldService.ask('GET', 'film')).toMatchObject({ state: 'running', stages: threeDone });

  oldService.kill();
  drained.signal('SIGTERM');
  await drained.exited;
  killed.kill();
  const service = await startService(env);
  expect(await service.ask('PUT', 'film', scenes)).toMatchObject({ code: 202 });
  expect(await service.ask('GET', 'film')).toMatchObject({
    state: 'waitingForNodes',
    waitsFor: expect.stringContaining('produce-video'),
    stages: threeDone,
  });

  await startNode('c');
  await expect.poll(async () => (await service.ask('GET', 'film')).state, SLOWLY).toMatch(/done|failed/);
  const { video, stages, error } = await service.ask('GET', 'film');
  expect(error).toBeUndefined();
  expect(readFileSync(video).equals(WHOLE_VIDEO)).toBe(true);
  expect(stages).toEqual([
    { name: 'render-chunks', state: 'done', done: 8 },
    { name: 'join-chunks', state: 'done', done: 1 },
  ]);
  expect(storage.counts('render'), 'even an unfinished chunk resumes at its step').toEqual([1, 1, 1, 1, 1, 1, 1, 1]);
  expect(storage.counts('encode')).toEqual([1, 1, 1, 2, 2, 1, 2, 1]);
}, 120_000);

test('on the embedded grid it refuses bad orders, and a cancel leaves no encoder', async () => {
  const storage = newStorage('hang-0');
  const { ask, signal, exited } = await startService({ STORAGE: storage.path, MEDIA_TOOL });
  expect(await ask('GET', 'film')).toMatchObject({ code: 404 });
  expect(await ask('PUT', 'film', [{ name: 'untitled' }])).toMatchObject({ code: 400 });
  await ask('PUT', 'film', scenes.slice(0, 1));
  expect(await ask('PUT', 'film', scenes)).toMatchObject({ code: 409 });
  await expect.poll(() => storage.hung().filter(isRunning), SLOWLY).toHaveLength(1);

  await ask('DELETE', 'film');
  await expect.poll(() => ask('GET', 'film')).toMatchObject({ state: 'cancelled', stages: [{ state: 'cancelled' }] });
  await expect.poll(() => storage.hung().filter(isRunning)).toEqual([]);
  signal('SIGTERM');
  expect(await exited).toMatchObject({ code: 0 });
});

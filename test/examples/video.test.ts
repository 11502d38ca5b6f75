import { createHash } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createActor, toPromise, waitFor } from 'xstate';
import { orderMachine } from '../../packages/examples/src/video/order.js';
import { testCluster } from '../support/grids.js';
import { isRunning } from '../support/processes.js';
import { newTrail } from '../support/trail.js';
import { exampleFile, startExample } from './support.js';

const scenes = Array.from({ length: 12 }, (_, index) => `scene ${index}`);
const sha256 = (bytes: Uint8Array) => createHash('sha256').update(bytes).digest('hex');
const EXPECTED_HASH = sha256(Buffer.concat(scenes.map((scene) => Buffer.alloc(2 * 2 ** 20, `frames of ${scene}\n`))));

test('12 chunks survive a hang, a crash and a dead node, and a cancelled run leaves no encoder', async () => {
  vi.stubEnv('MEDIA_TOOL', fileURLToPath(new URL('./fixtures/faulty-tool.mjs', import.meta.url)));
  const flags = ['--attr', 'ffmpeg=true', '--executor-memory', '512', '--recycle-after', '10'];
  const { grid, nodes, addNode } = await testCluster(exampleFile('video/tasks.ts'), ['a', 'b', 'c'], {}, flags);
  await addNode('no tools', []);
  await grid.waitForNodes(4);
  const ranOn = new Map<number, string>();
  grid.on('job.progress', ({ index, node }) => ranOn.set(index, node.name));

  function startOrder(faults: string[], options = {}) {
    const trail = newTrail(onTestFinished);
    for (const fault of faults) trail.open(fault);
    const order = createActor(orderMachine(grid, options), { input: { scenes, storage: trail.path } }).start();
    const runs = (stage: string, chunk: number) => trail.marks(stage).filter(({ index }) => index === chunk).length;
    const encoders = () => trail.marks('encode').map(({ pid }) => pid);
    return { trail, order, runs, encoders };
  }

  // Chunk 0 is held in its encoder, just past the render checkpoint, until its node is killed.
  const first = startOrder(['hang-0', 'crash-1', 'hang-2'], { backupAfter: 1500 });
  await first.trail.reached(1, 'encode', ({ index }) => index === 0);
  await waitFor(first.order, ({ context }) => context.stages[0] === 'encode');
  const victim = ranOn.get(0);
  nodes[victim].kill();
  await toPromise(first.order);

  const { error, delivery, chunksDone } = first.order.getSnapshot().context;
  expect(error).toBeUndefined();
  expect(sha256(delivery.video)).toBe(EXPECTED_HASH);
  expect(chunksDone).toBe(12);
  expect(first.runs('render', 0)).toBe(1);
  expect(delivery.history[0][0]).toEqual({ attempt: 1, node: victim, error: expect.any(String) });
  expect(delivery.history[1][0].error).toBe('The encode tool ended with SIGKILL');
  expect(delivery.history[2], 'its backup won').toEqual([{ attempt: 2, node: expect.any(String), error: undefined }]);
  expect(delivery.history.map((attempts) => attempts.at(-1).error)).toEqual(scenes.map(() => undefined));
  expect(delivery.history.flat().map(({ node }) => node)).not.toContain('no tools');
  await expect.poll(() => first.encoders().filter(isRunning)).toEqual([]);

  const second = startOrder(scenes.slice(6).map((_, later) => `hang-${6 + later}`));
  const hung = await second.trail.reached(2, 'encode', ({ data }) => data);
  expect(hung.map(({ pid }) => isRunning(pid))).toEqual([true, true]);
  second.order.send({ type: 'cancel' });
  await expect.poll(() => hung.map(({ pid }) => pid).filter(isRunning), { timeout: 2000 }).toEqual([]);
  expect(second.encoders().filter(isRunning)).toEqual([]);
  expect(second.order.getSnapshot().value).toBe('cancelled');
});

test('the program shows its progress and delivers the joined video', async () => {
  const { code, stdout } = await startExample('video', [], { env: { MEDIA_TOOL: undefined } }).exited;
  expect(stdout).toContain('12 of 12');
  expect(stdout).toContain(`SHA-256 ${EXPECTED_HASH}`);
  expect(code).toBe(0);
});

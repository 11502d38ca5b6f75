import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { failureOf, testGrid, testServer } from '../support/grids.js';
import { isRunning, startProcess } from '../support/processes.js';
import { Declined, Echo } from './fixtures/plain.mjs';

const fixture = (name: string) => fileURLToPath(new URL(`./fixtures/${name}`, import.meta.url));

async function serverUrl() {
  const server = await testServer({ jetstream: false });
  return server.url;
}

test.each([
  ['the embedded grid', async () => []],
  ['NATS', async () => [await serverUrl()]],
])('on %s a program runs jobs in executors, logs nothing, exits by itself and leaves no child', async (_, args) => {
  const program = startProcess([fixture('run-and-stop.mjs'), ...(await args())]);
  const { code, stdout, stderr } = await program.exited;
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  const { jobs, children } = JSON.parse(stdout);
  expect(children).toHaveLength(2);
  expect(children).toEqual(expect.arrayContaining(jobs));
  expect(children).not.toContain(program.pid);
  expect(children.filter(isRunning)).toEqual([]);
});

describe('a task module that starts a grid at top level', () => {
  test('is refused with the fix, and starts only the two executors that a node tries', async () => {
    const { code, stdout, stderr } = await startProcess([fixture('starts-itself.mjs')]).exited;
    expect(code).toBe(1);
    expect(stderr).toMatch(/calls startGrid\(\) when it is loaded.*inExecutor/);
    const loaders = stdout.match(/\d+/g)!.map(Number);
    expect(loaders).toHaveLength(3);
    await expect.poll(() => loaders.filter(isRunning)).toEqual([]);
  });

  test('works once the call is guarded by inExecutor()', async () => {
    const { code, stdout } = await startProcess([fixture('starts-itself.mjs')], { env: { GUARDED: '1' } }).exited;
    expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining('output 1,2') });
  });
});

describe('across NATS and an executor process', () => {
  const start = async () => testGrid({ servers: await serverUrl(), tasks: fixture('plain.mjs'), executors: 1 });

  test('values keep their types', async () => {
    const values = [
      new Date(86_400_000),
      2n ** 80n,
      new Map([[{ key: 1 }, new Set([1n])]]),
      Buffer.from('bytes'),
      new Float64Array([0.5, -0]),
      Number.NaN,
      -0,
      undefined,
      null,
      { absent: undefined, pattern: /a+/giu, text: 'é\u0000\ud800' },
    ];
    expect(await (await start()).execute(Echo, [...values, values])).toStrictEqual([...values, values]);
  });

  test("a job's error is not retried, and arrives with its name, code, cause, stack and node", async () => {
    const grid = await start();
    const error = await failureOf(grid.execute(Declined, [1]));
    expect(error).toMatchObject({
      code: 'JOB_FAILED',
      attempts: [{ attempt: 1, cause: 'exception', node: grid.nodes()[0], error: { code: 'E_DECLINED' } }],
      cause: {
        name: 'PaymentError',
        message: 'card declined',
        code: 'E_DECLINED',
        stack: expect.stringMatching(/Declined\.execute .*plain\.mjs:\d+/),
        cause: { name: 'RangeError', message: 'over the limit' },
      },
    });
  });
});

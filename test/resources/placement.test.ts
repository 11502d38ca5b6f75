import { alwaysFailover, fifoCollision, GridTask, GridTaskOptions, startGrid } from 'rekindle';
import { describe, expect, test } from 'vitest';
import { fromPromise } from 'xstate';
import { failureOf } from '../support/grids.js';
import { endless, many, workshop } from './workshop.js';

const LIGHT = { slots: 0.01 };
const ignore = () => {};

describe('a node', () => {
  test.each([
    [{ slots: 0.01 }, 200],
    [{ slots: 1 / 3 }, 6],
    [{ slots: 0.29 }, 6],
    [{ slots: 2 }, 1],
    [{ slots: 0.01, gpu: 0.1 }, 10],
    [{ slots: 0.01, memory: 300 }, 3],
    [{ slots: 0.01, constructor: 1 }, 4],
  ])('runs as many jobs of %o as fit, and no more', async (resources, atOnce) => {
    const { run, Plain, starts } = await workshop({ a: { slots: 2, gpu: 1, memory: 1000, constructor: 4 } });
    await run(Plain, many(3 * atOnce, { ms: 100 }), { resources });
    expect(starts.map(({ at }) => at)).toEqual([0, 100, 200].flatMap((at) => Array(atOnce).fill(at)));
  });

  test('is shared by tasks of every size without being exceeded, and reports what is in use', async () => {
    const { grid, Plain, Sized, Mapped, peaks } = await workshop({ a: { slots: 4, gpu: 2, memory: 1000 } });
    const sizes = [{ gpu: 1 }, { memory: 400, slots: 0.5 }, { slots: 3, gpu: 2 }, { memory: 100, slots: 0.1 }, {}];
    const jobs = Array.from({ length: 50 }, (_, at) => ({ ms: 10 + ((at * 7) % 30), needs: sizes[at % 5] }));
    const all = [grid.execute(Plain, many(50, { ms: 15 })), grid.execute(Sized, jobs), grid.execute(Mapped, jobs)];
    await grid.clock.until(Promise.all(all));
    expect(peaks.a).toEqual({ slots: 4, gpu: 2, memory: 1000 });

    void grid.execute(Sized, [{ ms: 100, needs: { gpu: 0.5, slots: 0.25 } }]).catch(ignore);
    await grid.clock.advance(50);
    expect(grid.localNodes[0]!.report()).toMatchObject({
      running: 0.25,
      resources: { gpu: 2, memory: 1000 },
      resourcesInUse: { gpu: 0.5, memory: 0 },
    });
  });

  test('gives waiting jobs and computing jobs a slot each', async () => {
    const { grid, Plain, Sized, startsOf } = await workshop({ a: { slots: 2 } });
    void grid.execute(Plain, endless({ ms: 700, label: 'cpu' })).catch(ignore);
    void grid.execute(Sized, endless({ ms: 100, label: 'io', needs: LIGHT })).catch(ignore);
    await grid.clock.advance(6000);
    const late = (label: string) => startsOf(label).filter(({ at }) => at >= 2000).length;
    // One slot gives 27 turns of 150 ms to a hundred jobs, or 4 of about a second to one.
    expect(late('io')).toBeGreaterThan(2400);
    expect(late('cpu')).toBeGreaterThanOrEqual(4);
  });

  test('leaves no slot idle for a job that waits for a GPU', async () => {
    const { grid, run, Plain, Mapped, now } = await workshop({ a: { slots: 2, gpu: 1 } });
    void grid.execute(Mapped, many(5, { ms: 10_000, needs: { gpu: 1 } })).catch(ignore);
    await grid.clock.advance(100);
    await run(Plain, many(10, { ms: 20 }));
    expect(now()).toBe(300);
  });
});

describe.each([
  ['first in, first out', undefined],
  ['by priority', 'priority'],
  ['with no waiting list', fifoCollision({ maxWaitingJobs: 0 })],
])('a large job is not starved by a stream of small ones, %s', (_, collisionSpi) => {
  test.each([
    ['one slot', {}, { slots: 4 }],
    ['fractions', { slots: 0.1 }, {}],
    ['memory', { memory: 100, slots: 0.1 }, { memory: 1000 }],
    ['nearly its size', { memory: 130, slots: 0.1 }, { memory: 250, slots: 0.1 }],
    ['another resource, and slots', { gpu: 0.25 }, { gpu: 1, memory: 1000, slots: 4 }],
  ])('that need %s', async (_, small, large) => {
    const { grid, run, Sized, now } = await workshop({ a: { slots: 4, gpu: 1, memory: 1000, collisionSpi } });
    void grid.execute(Sized, endless({ ms: 100, needs: small })).catch(ignore);
    await grid.clock.advance(500);
    await run(Sized, [{ ms: 10, needs: large }]);
    expect(now()).toBeLessThan(1000);
  });
});

describe('jobs of different sizes in one run', () => {
  const nodes = { big: { memory: 8000 }, small: { slots: 2, memory: 1000 } };
  const [heavy, light] = [
    { ms: 1000, needs: { memory: 4000 }, label: 'heavy' },
    { ms: 100, needs: { memory: 500 }, label: 'light' },
  ];

  test('go to nodes that have the room, and small ones do not wait behind large ones', async () => {
    const { run, Sized, startsOf } = await workshop(nodes);
    const output = await run(Sized, [...many(4, heavy), ...many(10, light)]);
    expect(output.slice(0, 4)).toEqual(Array(4).fill('big'));
    expect(startsOf('light').filter(({ at }) => at < 500).length).toBe(10);
  });

  test('are read ahead only so far', async () => {
    const { grid, Sized } = await workshop(nodes);
    const task = grid.submit(Sized, endless(heavy));
    task.result.catch(ignore);
    await grid.clock.advance(500);
    expect(task.progress.created).toBe(1025);
  });

  test('take turns under maxConcurrentJobs', async () => {
    const { run, Sized, starts } = await workshop(nodes);
    await run(Sized, [light, heavy, heavy, ...many(30, light)], { maxConcurrentJobs: 1 });
    expect(starts.map(({ index }) => index)).toEqual([...Array(33).keys()]);
  });

  test('a job that waits on a busy node moves to one that becomes free', async () => {
    const { grid, run, Plain, Sized, now } = await workshop({ a: { gpu: 1 }, b: { gpu: 1 } });
    void grid.execute(Plain, [{ ms: 60_000 }, { ms: 500 }]).catch(ignore);
    await grid.clock.advance(100);
    await run(Sized, many(2, { ms: 10, needs: { gpu: 1 } }));
    expect(now()).toBeLessThan(3000);
  });
});

describe('only nodes that could fit a job', () => {
  const nodes = { plain: { slots: 2 }, one: { gpu: 1 }, two: { gpu: 1 } };
  const gpu = { gpu: 1 };

  test.each(['Plain', 'Sized'] as const)("are in its policy's topology: %s", async (name) => {
    const topologies: string[][] = [];
    const failoverSpi = fromPromise(async ({ input }: any) => {
      topologies.push(input.topology.map((node: any) => node.name));
      return input.topology[0];
    });
    const shop = await workshop(nodes, { failoverSpi });
    const result = shop.grid.execute(
      shop[name],
      [{ ms: 1000, needs: gpu }],
      name === 'Plain' ? { resources: gpu } : {},
    );
    await shop.grid.clock.advance(100);
    const other = shop.starts[0]!.node === 'one' ? 'two' : 'one';
    await shop.grid.kill(shop.starts[0]!.node);
    expect([await shop.grid.clock.until(result), topologies]).toEqual([[other], [[other]]]);
  });

  test('may be named by a policy', async () => {
    const failoverSpi = fromPromise(async () => shop.grid.nodes().find(({ name }) => name === 'plain'));
    const shop: any = await workshop(nodes, { failoverSpi });
    const error = await failureOf(shop.run(shop.Sized, [{ ms: 10, needs: gpu, failsUntil: 2 }]));
    expect(error.code).toBe('POLICY_FAILED');
  });

  test('get its backup', async () => {
    const { run, Sized, starts } = await workshop(nodes);
    await run(Sized, [{ ms: 5000, needs: [gpu, { gpu: 9 }] }], { backupAfter: 100 });
    expect(starts.map(({ node }) => node).sort()).toEqual(['one', 'two']);
  });

  test('steal it', async () => {
    const stealing = Object.entries(nodes).map(([name, own]) => [name, { ...own, collisionSpi: 'job-stealing' }]);
    const { grid, run, Mapped } = await workshop(
      Object.fromEntries(stealing),
      { failoverSpi: undefined },
      { failoverSpi: 'jobStealing' },
    );
    const thieves = new Set();
    grid.on('job.moved', ({ to }) => thieves.add(to.name));
    const output = await run(Mapped, many(10, { ms: 500, needs: gpu, on: 'one' }));
    expect([output.filter((node: string) => node === 'two').length, thieves]).toEqual([5, new Set(['two'])]);
  });

  test('are offered to map, and get a broadcast', async () => {
    const { grid, run, Plain, Mapped } = await workshop(nodes);
    expect(await run(Mapped, [{ ms: 10, on: 'plain' }], { resources: gpu })).toEqual(['one']);
    expect(await grid.clock.until(grid.broadcast(Plain, { ms: 10 }, { resources: gpu }))).toEqual(['one', 'two']);
  });

  test('are seen by the balancer', async () => {
    const loadBalancingSpi = { pick: ({ nodes: [first] }: any) => first };
    const { run, Sized } = await workshop(nodes, { loadBalancingSpi });
    expect(await run(Sized, [{ ms: 10 }, ...many(2, { ms: 10, needs: gpu })])).toEqual(['plain', 'one', 'one']);
  });

  test('run it if map chose another, unless it may never move', async () => {
    const job = { ms: 10, needs: gpu, on: 'plain' };
    const moving = await workshop(nodes);
    expect(await moving.run(moving.Mapped, [job])).toEqual([expect.stringMatching(/one|two/)]);
    const pinned = await workshop(nodes, {}, { failoverSpi: 'never' });
    expect((await failureOf(pinned.run(pinned.Mapped, [job]))).message).toContain('"plain", which does not have 1 gpu');
  });
});

describe('needs that grow with the attempt', () => {
  const doubling = [500, 1000, 2000, 4000].map((memory) => ({ memory }));

  test('are met on a node that has more, even one on which the job has failed', async () => {
    const { run, Sized, starts } = await workshop({ big: { memory: 4000 }, small: { memory: 1000 } });
    await run(Sized, [{ ms: 10, needs: doubling, failsUntil: 4 }]);
    expect(starts.map(({ node }) => node)).toEqual(['big', 'small', 'big', 'big']);
  });

  test('end with the allowance, and needs that do not grow earn no second try on a node', async () => {
    const failoverSpi = alwaysFailover({ maximumFailoverAttempts: 2 });
    const { run, Sized } = await workshop({ big: { memory: 4000 } }, { failoverSpi });
    expect((await failureOf(run(Sized, [{ ms: 10, needs: doubling, failsUntil: 9 }]))).attempts).toHaveLength(3);
    expect((await failureOf(run(Sized, [{ ms: 10, needs: doubling[0], failsUntil: 9 }]))).attempts).toHaveLength(1);
  });

  test('do not lose a job whose node was lost', async () => {
    const { grid, Sized, starts } = await workshop({ a: { memory: 500 }, b: { memory: 500 } });
    const result = grid.execute(Sized, [{ ms: 1000, needs: doubling }]);
    await grid.clock.advance(100);
    await grid.kill(starts[0]!.node);
    expect(await grid.clock.until(result)).toHaveLength(1);
  });

  test('are reported with the last failure once no node has enough', async () => {
    const { run, Sized } = await workshop({ a: { memory: 1500 } });
    const error = await failureOf(run(Sized, [{ ms: 10, needs: doubling, failsUntil: 9 }]));
    expect(error).toMatchObject({ code: 'NO_NODES', attempts: { length: 2 }, cause: { message: 'Too small.' } });
    expect(error.message).toContain('It now needs 2000 MiB of memory, and the most that any node has is 1500 MiB');
  });
});

describe('a need that no node meets', () => {
  const nodes = { a: { slots: 2, gpu: 1, memory: 1000 }, b: { memory: 3000 } };

  test.each([
    [
      { gpu: 2 },
      '2 gpu, and the most that any node has is 1 gpu. Ask for less, or start a node with --resource gpu=2.',
    ],
    [{ gpus: 1, memory: 10 }, '1 gpus, 10 MiB of memory, and the most that any node has is 0 gpus.'],
    [
      { slots: 2.5 },
      '2.5 slots, and the most that any node has is 2 slots. Ask for less, or start a node with --concurrency 3.',
    ],
    [{ gpu: 1, memory: 2000 }, 'is 1 gpu, 3000 MiB of memory, 2 slots, but none has enough of all.'],
  ])('is reported after topologyWait: %o', async (resources, text) => {
    const { run, Plain, now } = await workshop(nodes);
    const error = await failureOf(run(Plain, many(3, { ms: 10 }), { resources, partialResults: true }));
    expect([error.code, now()]).toEqual(['NO_NODES', 10_000]);
    expect(error.message).toContain(text);
  });

  test('fails only its own job, which holds up no other meanwhile', async () => {
    const { grid, Sized, starts } = await workshop(nodes);
    const jobs = [{ ms: 10, needs: { memory: 5000 } }, ...many(3, { ms: 10 })];
    const task = grid.submit(Sized, jobs, { partialResults: true, maxConcurrentJobs: 1 });
    expect(await grid.clock.until(task.result)).toHaveLength(3);
    expect(starts.map(({ at }) => at)).toEqual([0, 10, 20]);
    expect(task.failures).toMatchObject([{ index: 0, error: { code: 'NO_NODES' } }]);
    expect(task.failures[0]!.error.message).toMatch(/^Job 0 of task "Sized" needs 5000 MiB of memory, and the most/);
  });

  test.each(['Plain', 'Sized'] as const)('is met by a node that comes in time: %s', async (name) => {
    const shop = await workshop(nodes);
    const needs = { gpu: 1 };
    shop.grid.partition('a');
    await shop.grid.clock.advance(7000);
    const result = shop.grid.execute(
      shop[name],
      many(2, { ms: 10, needs }),
      name === 'Plain' ? { resources: needs } : {},
    );
    await shop.grid.clock.advance(5000);
    shop.grid.heal();
    expect(await shop.grid.clock.until(result)).toEqual(['a', 'a']);
  });
});

describe('a job that waits for a subtask', () => {
  test('keeps what is not a slot from its peers', async () => {
    const { run, Sized, startsOf } = await workshop({ a: { gpu: 1 } });
    await run(Sized, many(2, { ms: 10, needs: { gpu: 1 }, label: 'parent', children: [{ ms: 500 }] }));
    expect(startsOf('parent')[1]!.at).toBeGreaterThanOrEqual(520);
  });

  test.each([{ gpu: 1 }, { memory: 400, slots: 0.5 }, { slots: 2 }])('lends %o to its own subtasks', async (needs) => {
    const { run, Sized, peaks } = await workshop({ a: { slots: 2, gpu: 1, memory: 1000 } });
    const child = { ms: 20, needs, children: many(2, { ms: 30, needs }) };
    expect(await run(Sized, many(5, { ms: 50, needs, children: many(3, child) }))).toHaveLength(5);
    const { slots, gpu = 0, memory = 0 } = peaks.a!;
    expect([slots! <= 2, gpu <= 1, memory <= 1000]).toEqual([true, true, true]);
  });
});

test('a subtask that borrows from its parent is not starved of slots', async () => {
  const { grid, run, Sized, now } = await workshop({ a: { slots: 2, gpu: 1 } });
  void grid.execute(Sized, endless({ ms: 100, needs: { slots: 0.5 } })).catch(ignore);
  const needs = { slots: 2, gpu: 1 };
  await run(Sized, [{ ms: 10, needs, children: [{ ms: 10, needs }] }]);
  expect(now()).toBeLessThan(2000);
});

describe('bad settings', () => {
  test.each([
    [{ memory: -1 }, 'resources.memory must be 0, or a number from 0.001 to 1000000000, in MiB, not -1.'],
    [{ memory: '2GB' }, 'in MiB, not "2GB".'],
    [{ slots: 0 }, 'resources.slots must be a number from 0.001'],
    [{ gpu: Number.NaN }, 'resources.gpu must be 0, or a number'],
    [{ 'two words': 1 }, '"two words" cannot name a resource.'],
    [[1], 'resources must be an object of amounts'],
    [4, 'resources must be an object of amounts'],
  ])('are refused wherever %o is given', async (resources: any, text) => {
    const { grid, run, Plain, Sized } = await workshop({ a: {} });
    expect(() => GridTaskOptions({ resources })).toThrow(text);
    expect(() => grid.submit(Plain, [], { resources })).toThrow(text);
    const error = await failureOf(run(Sized, [{ ms: 1, needs: [resources] }]));
    expect([error.code, error.message]).toEqual(['INVALID_OPTION', expect.stringContaining(text)]);
  });

  test('include a function for one run, and one that throws or is async', async () => {
    const { grid, run, Plain } = await workshop({ a: {} });
    expect(() => grid.submit(Plain, [], { resources: (() => ({})) as any })).toThrow('only in @GridTaskOptions');
    const withResources = (resources: any) => GridTaskOptions({ resources })(class Plain2 extends Plain {});
    const broken = withResources(() => JSON.parse('{'));
    expect((await failureOf(run(broken, [{ ms: 1 }]))).message).toMatch(/^resources\(\) of task "Plain2" threw/);
    expect(
      (
        await failureOf(
          run(
            withResources(async () => ({})),
            [{ ms: 1 }],
          ),
        )
      ).message,
    ).toContain('not a promise');
  });

  test.each([
    [{ gpu: -1 }, 'Node "node-1": resources.gpu must be 0, or a number'],
    [{ slots: 4 }, 'Set its slots with concurrency.'],
  ])('include a node with %o', async (resources, text) => {
    class Idle extends GridTask {
      execute() {}
    }
    await expect(startGrid({ isolation: 'inline', tasks: [Idle], resources })).rejects.toThrow(text);
  });
});

import { type GridEvent, GridTask, GridTaskDurable, GridTaskSpis, type JobContext } from 'rekindle';
import { startTestGrid, type TestGrid, type TestGridOptions } from 'rekindle/testing';
import { afterEach, expect, test } from 'vitest';

let grid: TestGrid;
let starts: string[];

class Squares extends GridTask {
  split(count: number) {
    return Array.from({ length: count }, (_, at) => at + 1);
  }
  execute(x: number) {
    return x * x;
  }
}

class Slow extends GridTask {
  split(times: number[]) {
    return times;
  }
  async execute(ms: number, job: JobContext) {
    starts.push(job.node.name);
    await grid.clock.sleep(ms);
    return job.node.name;
  }
}

@GridTaskSpis({ failoverSpi: 'never' })
class Once extends Slow {}

@GridTaskDurable()
class Lasting extends Slow {}

async function start(options: TestGridOptions = {}): Promise<GridEvent[]> {
  starts = [];
  grid = await startTestGrid({ tasks: [Squares, Slow, Once, Lasting], ...options });
  const events: GridEvent[] = [];
  grid.on('*', (event) => events.push(event));
  return events;
}

const names = () => grid.nodes().map(({ name }) => name);

afterEach(() => grid?.stop());

test('a task that needs no time runs while the clock stands still', async () => {
  await start();
  const before = grid.clock.now();
  expect(await grid.execute(Squares, 4)).toEqual([1, 4, 9, 16]);
  expect(grid.clock.now()).toBe(before);
});

test('the clock moves by exactly what it is told', async () => {
  await start();
  const before = grid.clock.now();
  const task = grid.submit(Slow, [1000]);
  await grid.clock.advance(999);
  expect(task.progress.completed).toBe(0);
  await grid.clock.advance(1);
  expect(task.progress.completed).toBe(1);
  expect(grid.clock.now() - before).toBe(1000);
});

test('the job of a killed node moves long before the silence timeout', async () => {
  const events = await start();
  const task = grid.submit(Slow, [1000, 1000]);
  await grid.clock.advance(10);
  await grid.kill('node-1');
  await grid.clock.advance(300);
  expect(events.filter(({ type }) => type === 'job.moved')).toMatchObject([{ cause: 'node-left' }]);
  expect(await grid.clock.until(task.result)).toEqual(['node-2', 'node-2']);
  expect(grid.localNodes.map(({ name }) => name)).toEqual(['node-2']);
});

test.each([
  ['freeze', 'thaw'],
  ['partition', 'heal'],
] as const)('after %s a node is given up at the silence timeout, and after %s it is back', async (strike, mend) => {
  await start();
  const task = grid.submit(Slow, [1000, 1000]);
  await grid.clock.advance(10);
  grid[strike](grid.nodes()[0]!);
  await grid.clock.advance(4500);
  expect(names()).toEqual(['node-1', 'node-2']);
  expect(await grid.clock.until(task.result)).toEqual(['node-2', 'node-2']);
  expect(names()).toEqual(['node-2']);
  grid[mend]('node-1');
  await grid.clock.advance(1000);
  expect(names().sort()).toEqual(['node-1', 'node-2']);
});

test('a short partition costs a task that never fails over nothing', async () => {
  await start();
  const task = grid.submit(Once, [100, 100]);
  await grid.clock.advance(10);
  grid.partition('node-1');
  await grid.clock.advance(2000);
  expect(task.progress.completed).toBe(1);
  grid.heal();
  expect(await grid.clock.until(task.result)).toEqual(['node-1', 'node-2']);
  expect(starts).toHaveLength(2);
});

test('a node adopts the durable task of a frozen origin, whose handle later gets the result', async () => {
  const events = await start();
  const task = grid.submit(Lasting, [1000]);
  await grid.clock.advance(10);
  grid.freeze('origin');
  await grid.clock.advance(10_000);
  expect(starts).toHaveLength(1);
  expect(events.map(({ type }) => type)).not.toContain('task.finished');
  grid.thaw();
  expect(await grid.clock.until(task.result)).toEqual([starts[0]]);
});

test('a node that is added under the name of a killed one is under control too', async () => {
  await start({ nodes: 1 });
  await grid.kill('node-1');
  await grid.addNode({ name: 'node-1' });
  grid.freeze('node-1');
  await expect(grid.clock.until(grid.execute(Squares, 1))).rejects.toMatchObject({ code: 'NO_NODES' });
  grid.thaw('node-1');
  expect(await grid.clock.until(grid.execute(Squares, 1))).toEqual([1]);
});

test('the seed decides the ids', async () => {
  const idsWith = async (seed: number) => {
    await start({ seed });
    const ids = grid.nodes().map(({ id }) => id);
    await grid.stop();
    return ids;
  };
  const first = await idsWith(7);
  expect(await idsWith(7)).toEqual(first);
  expect(await idsWith(8)).not.toEqual(first);
});

test('it stops with frozen nodes and a running task', async () => {
  await start();
  const task = grid.submit(Slow, [60_000]);
  await grid.clock.advance(10);
  grid.freeze('node-1');
  grid.freeze('origin');
  await grid.stop();
  await expect(task.result).rejects.toMatchObject({ code: 'TASK_CANCELLED' });
  expect(grid.localNodes).toEqual([]);
});

test('mistakes are refused with the fix', async () => {
  await start();
  expect(() => grid.freeze('node-9')).toThrow('Use one of "origin", "node-1", "node-2"');
  await expect(grid.kill('origin')).rejects.toThrow('Freeze or partition it instead');
  await expect(grid.clock.advance(-1)).rejects.toThrow('ms must be a time in ms from 0');
  await expect(grid.clock.until(new Promise(() => {}), { limit: 50 })).rejects.toThrow('still pending after 50 ms');
  await expect(start({ servers: 'nats://127.0.0.1:1' } as any)).rejects.toThrow('use startGrid()');
});

import { MemoryNetwork, MemoryStore } from '@rekindle/memory';
import { Subjects } from '@rekindle/protocol';
import { openGrid, resolveOptions } from '@rekindle/runtime';
import { pino } from 'pino';
import { type GridOptions, GridTask, GridTaskDurable, GridTaskSpis, type JobContext } from 'rekindle';
import { onTestFinished } from 'vitest';
import { Host } from '../../packages/testing/src/host.js';
import { TestClock } from '../../packages/testing/src/manual-clock.js';
import { seededRandom } from '../../packages/testing/src/seeded-random.js';

export interface Work {
  /** Tells runs apart. */
  tag?: string;
  ms?: number;
  /** The first attempt throws an error with these fields. */
  throws?: object;
}

export function* endless(work: Work) {
  for (;;) yield work;
}

/** Like the test grid, with any number of origins, and messages that take a little time. */
export async function virtualGrid(nodeOptions: GridOptions = {}) {
  const clock = new TestClock();
  const network = new MemoryNetwork({ clock });
  network.route = () => [0.25];
  const store = new MemoryStore({ clock, retention: 86_400_000 });
  const random = seededRandom(1);
  const spans: { tag?: string; node: string; attempt: number; from: number; to: number }[] = [];

  class Works extends GridTask {
    async execute({ tag, ms = 0, throws }: Work, { attempt, node, signal }: JobContext) {
      const span = { tag, node: node.name, attempt, from: clock.now(), to: Number.POSITIVE_INFINITY };
      spans.push(span);
      await new Promise((resolve) => {
        clock.setTimeout(() => resolve(undefined), ms);
        signal.onabort = resolve;
      });
      span.to = clock.now();
      if (throws && attempt === 1) throw Object.assign(new Error('refused'), throws);
      return attempt;
    }
  }
  const Retries = GridTaskSpis({ failoverSpi: 'backoff' })(class Retries extends Works {});
  const Stored = GridTaskDurable()(class Stored extends Works {});
  const tasks = [Works, Retries, Stored];

  async function join(name: string, given: GridOptions) {
    const options = await resolveOptions('test', { isolation: 'inline', tasks, ...given } as any, {});
    const host = new Host(clock, network.connect(name), store);
    const log = pino({ level: 'silent' }, { write() {} });
    const world = { ...host.ports, random, log, subjects: new Subjects('default'), timing: options.timing };
    const grid: any = await clock.until(openGrid({ world, describeBroker: undefined }, options));
    await clock.until(grid.waitForNodes(nodeOptions.nodes ?? 2));
    onTestFinished(() => host.kill());
    return Object.assign(grid, { host });
  }

  await join('nodes', { nodes: 2, executors: 1, concurrency: 16, ...nodeOptions });
  let origins = 0;
  return {
    clock,
    store,
    spans,
    Works,
    Retries,
    Stored,
    addOrigin: () => join(`origin-${++origins}`, { nodes: 0, tasks: undefined }),
    startsOf: (tag?: string) => spans.filter((span) => tag === undefined || span.tag === tag).map(({ from }) => from),
  };
}

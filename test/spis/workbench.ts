import { MemoryNetwork, MemoryStore } from '@rekindle/memory';
import { Subjects } from '@rekindle/protocol';
import { openGrid, resolveOptions } from '@rekindle/runtime';
import { pino } from 'pino';
import {
  type Grid,
  type GridOptions,
  GridTaskName,
  GridTaskSpis,
  type JobMove,
  type NodeOptions,
  type RunOptions,
  type TaskClass,
  type TaskHandle,
  type TaskSpis,
} from 'rekindle';
import { expect, onTestFinished } from 'vitest';
import { realClock } from '../ports/fixtures.js';
import { testGrid } from '../support/grids.js';
import { newTrail } from '../support/trail.js';
import { Balanced, Placed, type Step } from './steps.js';

export const STEPS_MODULE = new URL('./steps.ts', import.meta.url);
export const STEALING = { collisionSpi: 'job-stealing' } as const;
export const ROUTE_STEALS = { failoverSpi: 'jobStealing' } as const;

type Nodes = readonly (string | NodeOptions)[];

export const times = <TItem>(count: number, item: TItem): TItem[] => Array(count).fill(item);

export function countsOf(names: readonly string[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const name of names) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}

function inline(tasks: TaskClass[], nodes: Nodes, options: GridOptions): GridOptions {
  const plans = nodes.map((node) => (typeof node === 'string' ? { name: node } : node));
  return { isolation: 'inline', tasks, nodes: plans, ...options };
}

/** An embedded grid of single-slot nodes whose jobs run on this thread, and so can share a test's variables. */
export const inlineGrid = (tasks: TaskClass[], nodes: Nodes, options: GridOptions = {}) =>
  testGrid(inline(tasks, nodes, options));

export const localNode = (grid: Grid, name: string) => grid.localNodes.find((node) => node.name === name)!;

/** Runs lists of steps on `grid`: through `map` if they name nodes, and otherwise through `split`. */
export function benchOn(grid: Grid, trail: ReturnType<typeof newTrail>) {
  const moves: JobMove[] = [];
  grid.on('job.moved', (move) => moves.push(move));

  function submit(steps: Step[], spis?: TaskSpis, options?: RunOptions): TaskHandle<string[], string> {
    const [base, name]: [any, string] = steps[0]?.on ? [Placed, 'placed'] : [Balanced, 'balanced'];
    const task = spis ? GridTaskName(name)(GridTaskSpis(spis)(class extends base {} as any)) : base;
    const input = steps.map((step) => ({ ...step, trail: trail.path }));
    return grid.submit(task as typeof Balanced, input, options);
  }

  return {
    grid,
    trail,
    moves,
    submit,
    run: (...plan: Parameters<typeof submit>) => submit(...plan).result,
    /** The node of each start so far, in order. */
    starts: () => trail.marks().map(({ node }) => node),
    labels: () => trail.marks().map(({ data }) => data),
    waitingOn: (name: string, count: number) => expect.poll(() => localNode(grid, name).report().waiting).toBe(count),
  };
}

export async function workbench(nodes: Nodes, options: GridOptions = {}) {
  const trail = newTrail(onTestFinished);
  return benchOn(await inlineGrid([Balanced, Placed], nodes, options), trail);
}

/** An inline grid whose origin and nodes each have their own connection, for `network.route` to spoil. */
export async function networkedGrid(tasks: TaskClass[], nodes: Nodes, given: GridOptions = {}, clock = realClock) {
  const options = await resolveOptions('networkedGrid()', inline(tasks, nodes, given) as any, {});
  const network = new MemoryNetwork({ clock });
  const store = new MemoryStore({ clock, retention: 86_400_000 });
  const basics = { clock, store, random: Math.random, log: pino({ level: 'silent' }), timing: options.timing };
  const worldOfNode = (name: string) => ({ ...basics, subjects: new Subjects('g'), transport: network.connect(name) });
  const world = worldOfNode('origin');
  const grid = await openGrid({ world, worldOfNode, describeBroker: undefined }, options);
  onTestFinished(() => grid.stop());
  return { grid: grid as unknown as Grid, network, store, originTransport: world.transport };
}

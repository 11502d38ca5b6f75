import type { Amounts, Resources } from '@rekindle/core';
import type { Dice } from './dice.js';
import type { Machine } from './machine.js';
import type { JobPlan, NodePlan, Scenario } from './scenario.js';
import type { Story } from './story.js';
import type { SimulatedWorker } from './workers.js';

/** The most that any job asks for at first. A node with this much can run them all. */
const LARGEST = { slots: 2, memory: 200, gpu: 2 };
const SIZES: readonly Resources[] = [
  {},
  { slots: 0.25 },
  { slots: 2 },
  { gpu: 1 },
  { gpu: 0.5, slots: 0.5 },
  { memory: 60, slots: 0.25 },
  { memory: 100 },
  LARGEST,
];
/** Amounts are binary fractions, so this count of them is exact. */
const STREAM_SIZES: readonly Resources[] = [{}, { slots: 0.5 }, { slots: 0.5, memory: 50 }, { slots: 0.5, gpu: 0.5 }];

export function isLarge({ concurrency, resources }: NodePlan): boolean {
  return concurrency >= LARGEST.slots && resources?.gpu === LARGEST.gpu && resources.memory === LARGEST.memory;
}

export function enlarged(plan: NodePlan): NodePlan {
  const { slots, ...resources } = LARGEST;
  return { ...plan, concurrency: Math.max(slots, plan.concurrency), resources };
}

/** The scenario with nodes of several sizes, jobs that need several things, and perhaps a stream of small jobs. */
export function withResources(scenario: Scenario, dice: Dice): Scenario {
  const sized = (plan: NodePlan): NodePlan => ({
    ...plan,
    resources: { memory: dice.pick([100, 200]), gpu: dice.pick([0, 1, 2]) },
  });
  const nodes = scenario.nodes.map((plan, at) => (at === 0 ? enlarged(plan) : sized(plan)));
  const tasks = scenario.tasks.map((task) => {
    const common = dice.sometimes(0.4, ...SIZES);
    // Such a job fails its task if `map` puts it on too small a node.
    const mayVary = task.shape.source !== 'map' || task.shape.policy !== 'never';
    const sizes = mayVary ? dice.several(1, 3, () => dice.pick(SIZES)) : [{}];
    const jobs = task.jobs.map((job) => ({ ...job, needs: common ?? dice.pick(sizes) }));
    return { ...task, jobs, options: { ...task.options, resources: common } };
  });
  return { ...scenario, nodes, tasks, hasResources: true, stream: dice.sometimes(0.3, ...STREAM_SIZES) };
}

/** Memory doubles after the first attempt, as far as a large node allows. */
export function needsOf({ needs = {} }: JobPlan, attempt: number): Resources {
  return attempt > 1 && needs.memory ? { ...needs, memory: Math.min(LARGEST.memory, 2 * needs.memory) } : needs;
}

/** A job's body, between its start and its end. */
export interface Body {
  readonly worker: SimulatedWorker;
  /** The least that its attempt can have been given. */
  readonly needs: Resources;
  readonly signal: AbortSignal;
}

/** Counts what the bodies that really run on each node have declared, apart from the grid's own count. */
export class ResourceWatch {
  readonly #story: Story;
  readonly #totalOf: (machine: Machine) => Amounts;
  readonly #bodies = new Set<Body>();

  constructor(story: Story, totalOf: (machine: Machine) => Amounts) {
    this.#story = story;
    this.#totalOf = totalOf;
  }

  /** Call the answer when the body ends, or begins to wait for a subtask. */
  started(body: Body): () => void {
    const { machine } = body.worker;
    const total = this.#totalOf(machine);
    this.#bodies.add(body);
    for (const one of this.#bodies) if (!one.worker.process.isAlive) this.#bodies.delete(one);
    const here = [...this.#bodies].filter(({ worker }) => worker.machine === machine);
    for (const name of new Set(['slots', ...Object.keys(body.needs)])) {
      // A job that has been stopped loses its slots even if it runs on. In a blocked executor it has yet to hear of that.
      const amountOf = ({ needs, signal, worker }: Body): number =>
        name === 'slots' ? (signal.aborted || !worker.isResponsive ? 0 : (needs.slots ?? 1)) : (needs[name] ?? 0);
      const used = here.reduce((sum, one) => sum + amountOf(one), 0);
      const has = total[name] ?? 0;
      if (used > has) this.#story.violated('resource-limit', `${machine.name} runs ${used} of its ${has} ${name}`);
      if (used === has && name !== 'slots') this.#story.count(`all ${name} in use`);
    }
    return () => void this.#bodies.delete(body);
  }
}

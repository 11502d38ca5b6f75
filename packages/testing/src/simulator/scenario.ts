import type { Amounts, Resources, TaskOptions } from '@rekindle/core';
import type { LinkSpeed } from '@rekindle/memory';
import type { Timing } from '@rekindle/runtime';
import type { Dice } from './dice.js';

/* What a seed stands for, as plain data. Times are virtual ms, and short, since every heartbeat costs real time. */

export const SILENCE_TIMEOUT = 400;
export const PATIENT_TOPOLOGY_WAIT = 20_000;
const JOB_TIMEOUT = 250;
export const HOME_ZONE = 'home';
/** Enough, over a dozen jobs, to fill a link's batch and to have a journal snapshotted. */
const LARGE_PADDING = 60_000;

export type Trouble = 'fatal' | 'failover' | 'bad-value' | 'crash' | 'hang' | 'block';

export interface JobPlan {
  /** How long each step takes. With 0 and no checkpoints, the job is synchronous. */
  readonly ms: number;
  /** How many steps it takes, with a checkpoint after each. With 0 it takes one and saves none. */
  readonly checkpoints: number;
  readonly trouble: Trouble | undefined;
  /** The trouble lasts for this many attempts. */
  readonly troubledAttempts: number;
  /** How long a `block` keeps its executor's thread. */
  readonly blocksFor?: number;
  readonly heedsSignal: boolean;
  readonly awaitsSubtask: boolean;
  /** What one job of its subtask does: it throws the first time, or never ends. */
  readonly subtaskTrouble?: 'fatal' | 'hang' | undefined;
  /** `result()` drops its value. */
  readonly isSkipped: boolean;
  /** `result()` answers its value with 'REDUCE'. */
  readonly isDecisive?: boolean;
  /** What its first attempt holds. */
  readonly needs?: Resources;
}

/** What a task's class decides. */
export interface TaskShape {
  readonly name: string;
  readonly policy: 'always' | 'never' | 'stealing' | 'backoff';
  readonly maximumFailoverAttempts: number;
  readonly maximumNodeLosses: number;
  readonly balancer: string;
  readonly source: 'array' | 'generator' | 'async' | 'map';
  readonly folds: boolean;
  readonly judges: boolean;
  readonly shares: boolean;
  readonly durable: boolean;
  readonly isActor?: boolean;
  readonly broadcasts?: boolean;
  /** It keeps to the home zone, by its class's topology or by that of the grid which submits it. */
  readonly topology?: 'own' | 'default' | undefined;
}

/** What one of a task's methods does to a coordinator, the first few `times` that it is called in one. */
export interface MethodTrouble {
  readonly method: 'split' | 'fold' | 'finish';
  /** Without it, the method ends the process. */
  readonly blocksFor: number | undefined;
  readonly times: number;
  /** The node can tell whose code it was. */
  readonly isTraced: boolean;
}

export interface TaskPlan {
  readonly id: string;
  /** The grid takes `id` for one that it has made up itself. */
  readonly hasGeneratedId?: boolean;
  /** Its caller reads `accepted` only this late, and not at once. */
  readonly asksAcceptanceAfter?: number | undefined;
  readonly shape: TaskShape;
  readonly origin: number;
  readonly at: number;
  readonly cancelAfter: number | undefined;
  /** Each time that a durable task fails, its caller waits for the next of these and retries it. */
  readonly retriesAfter?: readonly number[];
  /** Its jobs have no more trouble once it has been retried. */
  readonly isMendedForRetry?: boolean;
  readonly options: TaskOptions & { readonly detach?: boolean };
  readonly methodTrouble?: MethodTrouble | undefined;
  /** Bytes added to each argument and value. */
  readonly padding: number;
  readonly jobs: readonly JobPlan[];
}

export interface NodePlan {
  readonly executors: number;
  readonly concurrency: number;
  readonly collision: 'fifo' | 'priority' | 'stealing';
  readonly maxWaitingJobs: number | undefined;
  readonly recycleAfter: number | undefined;
  /** It is outside the home zone. */
  readonly isAbroad?: boolean;
  readonly resources?: Amounts;
}

export const FAULT_TYPES = [
  'loss',
  'duplication',
  'reordering',
  'broker-outage',
  'store-outage',
  'node-partition',
  'node-reset',
  'node-pause',
  'node-crash',
  'node-drain',
  'node-stop',
  'node-join',
  'executor-crash',
  'coordinator-crash',
  'origin-partition',
  'origin-reset',
  'origin-pause',
  'origin-crash',
  'origin-stop',
] as const;

/** The first two drain every node. New ones start at once, or only when the fault is over. */
export const DEPLOY_TYPES = ['redeploy', 'scale-to-zero', 'module-failure'] as const;

export type FaultType = (typeof FAULT_TYPES | typeof DEPLOY_TYPES)[number];

const ADOPTER_FAULTS = FAULT_TYPES.filter((type) => /^(node|coordinator|store)-(?!join)/.test(type));

export interface Fault {
  readonly type: FaultType;
  readonly at: number;
  readonly ms: number;
}

export type Limits = Pick<TaskOptions, 'rateLimit' | 'concurrencyLimit'>;

/** The limits of a scenario. Each task has some of them. */
interface LimitPlan extends Limits {
  /** How long the jobs take of a task that never runs out of them, and has these limits on an origin of its own. */
  readonly endlessJobMs: number | undefined;
  /** Machines' clocks are ahead by these, in turn. */
  readonly clockSkews: readonly number[];
}

export interface Scenario {
  readonly timing: Timing;
  readonly maxPayload: number;
  readonly latency: { readonly network: number; readonly store: number; readonly executor: number };
  /** Machines get these links to the broker in turn. `undefined` takes no time. */
  readonly links: readonly (LinkSpeed | undefined)[];
  readonly origins: number;
  readonly nodes: readonly NodePlan[];
  readonly shapes: readonly TaskShape[];
  readonly tasks: readonly TaskPlan[];
  readonly faults: readonly Fault[];
  /** Each strikes the next node that adopts a task, `at` ms after it does. */
  readonly adopterFaults: readonly Fault[];
  readonly hasResources?: boolean;
  /** What each job needs, in a stream of small ones that goes on until the tasks have ended. */
  readonly stream?: Resources | undefined;
  readonly limits?: LimitPlan;
}

export function drawScenario(dice: Dice): Scenario {
  const origins = dice.chance(0.2) ? 2 : 1;
  const steals = dice.chance(0.25);
  const shapes = dice.several(1, 2, (at) => drawShape(dice, `Task${at}`, steals));
  const maxPayload = dice.pick([600, 2 ** 20, 2 ** 20, 2 ** 20]);
  const paddings = maxPayload < LARGE_PADDING ? [0, 0, 1500] : [...Array(15).fill(0), LARGE_PADDING];
  const tasks = dice.several(1, 3, (at) => drawTask(dice, `t${at}`, dice.pick(shapes), origins, dice.pick(paddings)));
  // A few kinds of fault in each run reach deeper than all of them, which would mask one another.
  const kinds = dice.several(1, 4, () => dice.pick(FAULT_TYPES));
  if (tasks.some(({ shape }) => shape.durable)) {
    kinds.push(dice.pick(['origin-crash', 'origin-pause', 'origin-partition', 'origin-stop', 'store-outage']));
  }
  const length = (): number => dice.between(1, dice.pick([20, 100, 100, 300, 600, 600, 1300]));
  let at = 0;
  const faults = dice.several(1, 5, () => {
    at += dice.between(0, dice.pick([10, 60, 60, 300]));
    return { type: dice.pick(kinds), at, ms: length() };
  });
  const adopterFaults = dice.several(0, 3, () => ({
    type: dice.pick(ADOPTER_FAULTS),
    at: dice.between(0, 60),
    ms: length(),
  }));
  const timing = {
    failureDetectionTimeout: SILENCE_TIMEOUT,
    topologyWait: dice.chance(0.1) ? 200 : PATIENT_TOPOLOGY_WAIT,
    policyTimeout: 60_000,
    orphanTimeout: 1000,
    drainTimeout: dice.pick([0, 40, 500]),
    abortGrace: 20,
  };
  const latency = { network: dice.pick([0, 1, 1, 4]), store: dice.pick([0, 1, 6]), executor: dice.pick([0, 0, 1]) };
  const nodes = dice.several(1, 3, () => drawNode(dice, steals));
  const links = dice.chance(0.25) ? dice.several(1, 3, () => drawLink(dice)) : [undefined];
  return { timing, maxPayload, latency, links, origins, nodes, shapes, tasks, faults, adopterFaults };
}

/** Heartbeats come 12.5 times as often as by default, so the slowest stands for 0.4 Mbit/s and 300 ms. */
function drawLink(dice: Dice): LinkSpeed | undefined {
  const link = { bitsPerSecond: dice.pick([5e6, 12e6, 1e8]), roundTripMs: dice.pick([0, 6, 24]) };
  return dice.chance(0.75) ? link : undefined;
}

export function drawNode(dice: Dice, steals: boolean): NodePlan {
  const executors = dice.pick([1, 1, 2]);
  return {
    executors,
    concurrency: executors * dice.pick([1, 1, 2]),
    collision: steals ? 'stealing' : dice.pick(['fifo', 'fifo', 'priority']),
    maxWaitingJobs: steals ? undefined : dice.sometimes(0.2, 0, 2),
    recycleAfter: dice.sometimes(0.1, 1, 7),
  };
}

function drawShape(dice: Dice, name: string, steals: boolean): TaskShape {
  const isRobbed = steals && dice.chance(0.8);
  return {
    name,
    policy: isRobbed ? 'stealing' : dice.pick(['always', 'always', 'never', 'backoff']),
    maximumFailoverAttempts: dice.pick([1, 5, 5]),
    maximumNodeLosses: dice.pick([1, 20, 20]),
    balancer: dice.pick(['roundRobin', 'roundRobin', 'weightedRandom', 'adaptive', 'keyAffinity']),
    source: isRobbed && dice.chance(0.7) ? 'map' : dice.pick(['array', 'generator', 'async', 'map']),
    folds: dice.chance(0.4),
    judges: dice.chance(0.3),
    shares: dice.chance(0.25),
    durable: dice.chance(0.3),
  };
}

function drawTask(dice: Dice, id: string, shape: TaskShape, origins: number, padding: number): TaskPlan {
  const options = {
    timeout: dice.sometimes(0.05, 60, 500),
    jobTimeout: dice.sometimes(0.15, JOB_TIMEOUT),
    partialResults: dice.sometimes(0.25, true),
    maxConcurrentJobs: dice.sometimes(0.15, 1, 3),
    window: dice.sometimes(0.15, 2, 6),
    order: dice.sometimes(0.15, 'arrival' as const),
    priority: dice.sometimes(0.2, 1),
    backupAfter: shape.policy === 'never' ? undefined : dice.sometimes(0.2, 20, 60),
    detach: shape.durable ? dice.sometimes(0.2, true) : undefined,
  };
  const troubles: Trouble[] = ['failover', 'failover', 'crash', 'crash', 'fatal'];
  if (shape.judges) troubles.push('bad-value', 'bad-value');
  if (options.jobTimeout) troubles.push('hang', 'hang');
  const tiny = dice.chance(0.25);
  const saves = !tiny && dice.chance(0.3);
  const nests = !tiny && !options.jobTimeout && dice.chance(0.08);
  const most = !tiny ? 7 : padding || options.maxConcurrentJobs || options.window ? 14 : 50;
  const troubleRate = dice.pick([0, 0, 1.5]) / most;
  const jobs = dice.several(dice.chance(0.02) ? 0 : Math.ceil(most / 4), most, () => ({
    ms: tiny && dice.chance(0.95) ? 0 : dice.between(1, saves ? 25 : dice.pick([8, 40, 40, 150])),
    checkpoints: saves ? dice.between(0, 3) : 0,
    trouble: dice.sometimes(troubleRate, ...troubles),
    troubledAttempts: dice.pick([1, 1, 1, 2, Number.POSITIVE_INFINITY]),
    heedsSignal: dice.chance(0.7),
    awaitsSubtask: nests && dice.chance(0.4),
    isSkipped: shape.judges && dice.chance(0.1),
  }));
  const at = dice.between(0, dice.pick([0, 20, 150]));
  const cancelAfter = dice.sometimes(0.08, dice.between(0, 150));
  return { id, shape, origin: dice.between(0, origins - 1), at, cancelAfter, options, padding, jobs };
}

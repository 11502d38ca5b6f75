import type { ActorLogic, AnyEventObject, Snapshot } from 'xstate';
import type { Random } from './environment.js';
import type { FailedJobResult, GridNode, JobAttempt, RemoteError } from './job-result.js';

export interface TaskIdentity {
  readonly id: string;
  readonly name: string;
}

/** What a failover policy is told. */
export interface FailoverInput {
  readonly task: TaskIdentity & {
    /** The ids of the nodes that have had a job of this task. */
    readonly usedNodes: ReadonlySet<string>;
  };
  readonly jobResult: FailedJobResult;
  /** This job's failed attempts, oldest first. The last one is `jobResult`. */
  readonly attempts: readonly JobAttempt[];
  /** The live nodes that may run this task and have what the job needs. It holds the failed node if that is still one. */
  readonly topology: readonly GridNode[];
  /** The job's next attempt gets more resources than the last, so a node on which it failed may now do. */
  readonly asksForMore?: boolean;
  /** The task's load balancer's choice among `nodes`, or `null` if there are none. */
  getBalancedNode(nodes: readonly GridNode[]): GridNode | null;
  /** For jitter. It is seeded in tests. */
  readonly random: Random;
}

/** What the grid may assume of a policy without asking it. */
export interface FailoverTraits {
  /** It always refuses, so the grid waits for proof that a node is gone and never reruns a job. */
  readonly neverMoves?: boolean;
  /** It sends a stolen job to `jobResult.thief`. Only such a policy's jobs are stolen. */
  readonly routesSteals?: boolean;
  /** It waits for no timer and no I/O. The grid then invokes it more cheaply, with no parent and no `policyTimeout`. */
  readonly answersAtOnce?: boolean;
  /** How long, in ms, it may wait on purpose. That does not count against `policyTimeout`. */
  readonly waitsUpTo?: number;
  /** Whether a job that threw this fails over, where `result()` leaves that open. Default: only for `JobFailoverError`. */
  readonly retries?: (error: RemoteError) => boolean;
  /** What moves and errors call it, unless it was configured under a name. */
  readonly name?: string;
}

/** Any XState logic that takes a `FailoverInput` and outputs a node, or `null` to refuse. */
export interface FailoverSpi {
  readonly transition: (...args: never[]) => Snapshot<unknown>;
  readonly getInitialSnapshot: (scope: never, input: FailoverInput) => Snapshot<unknown>;
  readonly traits?: FailoverTraits;
}

export type FailoverLogic = ActorLogic<Snapshot<GridNode | null>, AnyEventObject, FailoverInput>;

export interface NodeLoad {
  /** How many jobs the node runs at once. */
  readonly slots: number;
  /** Its running and waiting jobs, each counted as the slots that it needs. */
  readonly jobs: number;
}

/** What a load balancer is told about one job. */
export interface BalancingInput {
  readonly task: TaskIdentity;
  readonly job: { readonly index: number; readonly arg: unknown };
  /**
   * Rises by one with each pick for this task, and starts one further on than for the task before.
   * After a task's first 1,024 jobs, those that take under a millisecond share turns.
   */
  readonly turn: number;
  /** The nodes to choose from. Never empty. */
  readonly nodes: readonly GridNode[];
  /** Those with room now, or all of them if none has. A job waits for a chosen node that has no room. */
  readonly free: readonly GridNode[];
  loadOf(node: GridNode): NodeLoad;
  readonly random: Random;
}

export interface LoadBalancingSpi {
  pick(input: BalancingInput): GridNode;
}

export interface TopologySpi {
  /** Asked once for each node, including those that join later. */
  includes(node: GridNode): boolean;
}

/** The checkpoints of one run of a task. */
export interface CheckpointScope {
  /** Unique to the run. */
  readonly id: string;
  /** Whether they must outlive the origin. */
  readonly durable: boolean;
  /** Rises each time a durable task changes owner. A store should refuse a term below one it has seen. */
  readonly term: number;
}

/** Called on the origin, for current attempts only, and for one job never concurrently. */
export interface CheckpointSpi {
  save(scope: CheckpointScope, jobIndex: number, key: string, data: Uint8Array): Promise<void>;
  load(scope: CheckpointScope, jobIndex: number, key: string): Promise<Uint8Array | undefined>;
  /** Called when a task that saved anything ends. */
  clear(scope: CheckpointScope): Promise<void>;
}

export interface WaitingJob {
  readonly task: TaskIdentity;
  readonly index: number;
  /** Starts as the task's `priority`. A collision SPI may change it. */
  priority: number;
  /** Rises with each job that reaches the node. */
  readonly arrival: number;
  /** How often it has been stolen. */
  readonly steals: number;
  /** Whether the task's policy and options let it be stolen. */
  readonly stealable: boolean;
}

/** Runs a node's waiting list. With no members it is first in, first out. */
export interface CollisionSpi {
  /** How many jobs run at once. Default: the node's `concurrency`. */
  readonly slots?: number | undefined;
  /** Reorders `waiting` in place, just before the jobs at its front take `free` slots. */
  order?(waiting: WaitingJob[], free: number): void;
  /** The jobs to reject, once all that can start have started. */
  overflow?<TJob extends WaitingJob>(waiting: readonly TJob[]): readonly TJob[];
  /** The jobs that a thief may have, first to go first, and how many of them at most. */
  surplus?<TJob extends WaitingJob>(
    waiting: readonly TJob[],
  ): { readonly jobs: readonly TJob[]; readonly most: number };
  /** How many jobs this node wants from `victim`, which has a surplus. */
  demand?(own: NodeLoad, victim: GridNode): number;
}

/** The SPIs of a task: for each kind, a configured name, a built-in name or the SPI itself. */
export interface TaskSpis {
  readonly failoverSpi?: string | FailoverSpi;
  readonly loadBalancingSpi?: string | LoadBalancingSpi;
  readonly checkpointSpi?: string | CheckpointSpi;
  readonly topologySpi?: string | TopologySpi;
}

type OneOrNamed<TSpi> = TSpi | Readonly<Record<string, TSpi>>;

/** The SPIs of a grid: for each kind, one SPI or several by name. The first is the default. */
export interface GridSpis {
  readonly failoverSpi?: OneOrNamed<FailoverSpi>;
  readonly loadBalancingSpi?: OneOrNamed<LoadBalancingSpi>;
  readonly checkpointSpi?: OneOrNamed<CheckpointSpi>;
  readonly topologySpi?: OneOrNamed<TopologySpi>;
}

/** `default` and `custom` stand for a policy that a grid or a task was given with no name. */
export function nameOfPolicy({ name, spi }: { readonly name: string; readonly spi: FailoverSpi }): string {
  return name === 'default' || name === 'custom' ? (spi.traits?.name ?? name) : name;
}

/** Declares what the grid may assume of `policy`. */
export function withTraits<TPolicy extends FailoverSpi>(policy: TPolicy, traits: FailoverTraits): TPolicy {
  return Object.assign(Object.create(policy), { traits: { ...policy.traits, ...traits } });
}

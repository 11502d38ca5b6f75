import type {
  CollisionSpi,
  ConnectionOptions,
  GridSpis,
  NodeAttributes,
  StoreOptions,
  TaskClass,
} from '@rekindle/core';
import type { Logger } from 'pino';
import type { InspectionEvent, Observer } from 'xstate';

/** How a node runs jobs. */
export interface NodeOptions {
  /**
   * The module whose exported tasks are served: a URL, or a path from the working directory.
   * With `isolation: 'inline'` it may also be the classes themselves.
   */
  readonly tasks?: string | URL | readonly TaskClass[];
  /** Default: the host name and process id, or `node-1`, `node-2`, … on the embedded grid. */
  readonly name?: string;
  readonly attributes?: NodeAttributes;
  /** Processes that run job code. Default: the cores available, shared among this process's nodes; fewer if memory is short. */
  readonly executors?: number;
  /** Its slots: how many jobs run at once, unless they declare `resources`. Default: one per executor. */
  readonly concurrency?: number;
  /** What the node has beside its slots, such as `{ gpu: 2 }`. `memory`, in MiB, defaults to what the machine or container allows. */
  readonly resources?: Readonly<Record<string, number>>;
  /** Runs the waiting list. Default: `'fifo'`. */
  readonly collisionSpi?: CollisionSpi | 'fifo' | 'priority' | 'job-stealing';
  /** `'inline'` runs jobs on the node's own thread: faster, but a job can then block or crash the node. */
  readonly isolation?: 'process' | 'inline';
  /** Each executor's heap limit, in MiB. Default: a share of the container's memory limit, or with none, Node's own. */
  readonly executorMemory?: number;
  /** Replaces an executor after this many jobs. Default: never. */
  readonly recycleAfter?: number;
  /** Where an executor's standard output goes. Default: `'stdout'`. */
  readonly jobOutput?: 'stdout' | 'stderr';
}

/** All in ms. */
export interface TimingOptions {
  /** A node that is silent for this long has left. Default: 5,000. */
  readonly failureDetectionTimeout?: number;
  /** How long a task waits for a node that may run it. Default: 10,000. */
  readonly topologyWait?: number;
  /** How long a failover policy may take. Default: 60,000. */
  readonly policyTimeout?: number;
  /** How long a node goes on with the jobs of a silent origin. Default: 60,000. */
  readonly orphanTimeout?: number;
  /** How long running jobs may go on in a drain. Default: 25,000. */
  readonly drainTimeout?: number;
  /** How long a job has to end after its signal aborts, before it is killed. Default: 1,000. */
  readonly abortGrace?: number;
}

export interface GridOptions extends ConnectionOptions, StoreOptions, GridSpis, NodeOptions, TimingOptions {
  /** Grids of different names never see each other's work. Default: `'default'`. */
  readonly grid?: string;
  /**
   * How many nodes serve `tasks` in this process, or each one's own options.
   * Default: 2 on the embedded grid, and 1 with `servers`.
   */
  readonly nodes?: number | readonly NodeOptions[];
  /**
   * A module whose default export holds more of these options. Nodes take the SPIs of subtasks and
   * adopted tasks from it, since code cannot be passed to their processes.
   */
  readonly config?: string | URL;
  /** Default: nothing is logged. */
  readonly logger?: Logger;
  /** Sees task, job and policy actors. It makes every job a live interpreter, which is slower. */
  readonly inspect?: Observer<InspectionEvent> | ((event: InspectionEvent) => void);
}

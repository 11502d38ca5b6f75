import { EXECUTOR_MIB } from '../node/executor-kind.js';
import type { MachineLimits } from '../support/machine-limits.js';
import { heapWithin, residentCap } from '../worker/memory-cap.js';

/** For the node's own process. */
const NODE_MIB = 192;
/** By default, a node has fewer executors rather than smaller heaps than this. */
const COMFORTABLE_HEAP_MIB = 256;
/** Below this, ordinary modules fail to load. */
const SMALLEST_HEAP_MIB = 96;

/**
 * One node's part of the machine. A container that passes its memory limit may be killed whole, so the defaults keep
 * the node, its executors and its coordinator within that limit together, and a job that overflows fails alone.
 */
export class NodeSize {
  /** The limit for the executors and the coordinator together. */
  readonly workersMiB: number | undefined;
  readonly #cores: number;
  /** That, or without a limit what the machine has. */
  readonly #availableMiB: number;

  /** `nodes` share one process. */
  constructor({ cores, memoryMiB, machineMiB }: MachineLimits, nodes: number) {
    this.#cores = Math.ceil(cores / nodes);
    this.#availableMiB = ((memoryMiB ?? machineMiB) - NODE_MIB) / nodes;
    this.workersMiB = memoryMiB === undefined ? undefined : this.#availableMiB;
  }

  defaultExecutors(heapMiB = COMFORTABLE_HEAP_MIB): number {
    const workers = Math.floor((this.workersMiB ?? Number.POSITIVE_INFINITY) / residentCap(heapMiB));
    return Math.max(1, Math.min(this.#cores, workers - 1));
  }

  /** `undefined` leaves it to Node. */
  defaultHeapMiB(executors: number): number | undefined {
    if (this.workersMiB === undefined) return undefined;
    return Math.max(SMALLEST_HEAP_MIB, heapWithin(this.workersMiB / (executors + 1)));
  }

  /** What jobs may declare together. */
  defaultJobsMiB(executors: number): number {
    return Math.max(0, Math.floor(this.#availableMiB - executors * EXECUTOR_MIB));
  }

  /** How far beyond the limit the workers could grow together. */
  excessMiB(executors: number, heapMiB: number | undefined): number {
    if (this.workersMiB === undefined || heapMiB === undefined) return 0;
    return Math.max(0, Math.ceil((executors + 1) * residentCap(heapMiB) - this.workersMiB));
  }
}

import type { GridNode, JobToPlace } from '@rekindle/core';
import type { Capacity } from './capacity.js';
import type { Lanes } from './lanes.js';
import type { JobQueues, QueuedRun, RunQueue } from './run-queue.js';
import type { EligibleNodes } from './topology.js';

/** How many jobs `split` may be asked for beyond those that cannot start, in search of one that can. */
const MOST_PASSED_OVER = 1024;

/** What lane queues need of their run. */
export interface LanedRun extends Pick<QueuedRun, 'isUnderCap' | 'handBack'> {
  /** Whether its jobs may differ in their needs. */
  readonly needsVary: boolean;
  /** How many of its jobs have left the queues to wait for a node that is large enough. */
  readonly oversized: number;
  noNodeFits(job: JobToPlace): void;
  /** Has the run take stock. */
  changed(): void;
}

/** The waiting jobs of a run that declares resources: a queue for each lane, so that no job waits behind another size. */
export class LaneQueues implements JobQueues {
  readonly #run: LanedRun;
  readonly #task: Pick<Capacity, 'eligible'>;
  readonly #lanes: Pick<Lanes, 'of'>;
  readonly #newQueue: (lane: Capacity) => RunQueue;
  readonly #queues = new Map<Capacity, RunQueue>();
  /** No node has what these need. */
  #laneless: JobToPlace[] = [];
  /** The nodes for which the jobs were sorted into lanes. */
  #sortedFor: EligibleNodes;

  constructor(
    run: LanedRun,
    task: Pick<Capacity, 'eligible'>,
    lanes: Pick<Lanes, 'of'>,
    newQueue: (lane: Capacity) => RunQueue,
  ) {
    this.#run = run;
    this.#task = task;
    this.#lanes = lanes;
    this.#newQueue = newQueue;
    this.#sortedFor = task.eligible;
  }

  /** While a node has room, jobs that cannot use it do not count, and so the run looks for one that can. */
  get unassigned(): number {
    const { needsVary, isUnderCap, oversized } = this.#run;
    const count = (queues: RunQueue[]): number =>
      queues.reduce((sum, queue) => sum + queue.unassigned, this.#laneless.length);
    const queues = [...this.#queues.values()];
    const all = count(queues);
    if (all + oversized >= MOST_PASSED_OVER) return all + oversized;
    const looksFurther = needsVary && isUnderCap && this.#task.eligible.remotes.some(({ freeSlots }) => freeSlots > 0);
    return looksFurther ? count(queues.filter(({ isShutOut }) => !isShutOut)) : all;
  }

  get holdsRerouted(): boolean {
    return [...this.#queues.values()].some(({ holdsRerouted }) => holdsRerouted);
  }

  get hasJobsToPlace(): boolean {
    return [...this.#queues.values()].some(({ hasJobsToPlace }) => hasJobsToPlace);
  }

  add(job: JobToPlace): void {
    const queue = this.#queueFor(job);
    if (queue) queue.add(job);
    else this.#laneless.push(job);
    // It may have been added in another lane's turn.
    if (this.#run.needsVary) this.#run.changed();
  }

  placeRerouted(): void {
    for (const job of this.#laneless.splice(0)) {
      if (job.needsNode && job.chooser === 'policy') this.#run.handBack(job, job.chosenNode as GridNode);
      else if (job.needsNode) this.#run.noNodeFits(job);
      if (job.needsNode && job.chooser !== 'policy') this.#laneless.push(job);
    }
    for (const queue of this.#queues.values()) queue.placeRerouted();
  }

  /** The lane with the oldest job goes first, or under `maxConcurrentJobs` the same one would always win. */
  requestTurn(): void {
    const queues = [...this.#queues.values()].sort((a, b) => a.firstIndex - b.firstIndex);
    for (const queue of queues) queue.requestTurn();
  }

  addBackup(job: JobToPlace, avoided: readonly GridNode[]): void {
    this.#queueFor(job)?.addBackup(job, avoided);
  }

  wantsBack(job: JobToPlace, busy: GridNode, idle: readonly GridNode[]): boolean {
    return this.#queueFor(job)?.wantsBack(job, busy, idle) ?? false;
  }

  policyReconsiders(job: JobToPlace, busy: GridNode): void {
    this.#queueFor(job)?.policyReconsiders(job, busy);
  }

  reconsider(): void {
    const queues = [...this.#queues.values()];
    for (const queue of queues) queue.reconsider();
    if (this.#sortedFor === this.#task.eligible) return;
    this.#sortedFor = this.#task.eligible;
    const jobs = [...this.#laneless.splice(0), ...queues.flatMap((queue) => queue.takeAll())];
    for (const lane of this.#queues.keys())
      if (lane.hasNeeds && lane.eligible.nodes.length === 0) this.#queues.delete(lane);
    for (const job of jobs) if (job.needsNode) this.add(job);
  }

  #queueFor({ needs }: JobToPlace): RunQueue | undefined {
    const lane = this.#lanes.of(needs);
    if (lane && !this.#queues.has(lane)) this.#queues.set(lane, this.#newQueue(lane));
    return lane && this.#queues.get(lane);
  }
}

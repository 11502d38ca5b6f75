import type { GridNode, JobToPlace } from '@rekindle/core';
import type { RemoteNode } from '../membership/remote-node.js';
import type { Balancer } from './balancer.js';
import type { Capacity } from './capacity.js';
import { Gate, type GatedRun } from './gate.js';
import { HeldJobs } from './held-jobs.js';
import { BYTES_PER_UNIT, SLOT_COST } from './job-cost.js';
import { PendingJobs } from './pending-jobs.js';
import { Rebalancer } from './rebalancer.js';
import type { KeptPlace, Scheduler, TurnTaker } from './scheduler.js';

const MOST_JOBS_PER_TURN = 512;
const JOBS_PER_ROW = 32;
const JOBS_PER_CLOCK_READING = 32;
/** Past this many jobs that wait for a particular node, `split` waits too. */
const MOST_HELD = 4096;

/** What a queue needs of its run. */
export interface QueuedRun extends GatedRun {
  readonly isOver: boolean;
  /** Has `count` jobs wait for a node to be chosen, or by default one, if `split` has them ready. */
  refill(count?: number): void;
  /** The node that `map` chose is not one that may run the job. */
  mappedNodeIsMissing(job: JobToPlace, node: GridNode): void;
  /** The job will not wait for the node that its policy chose. */
  handBack(job: JobToPlace, node: GridNode): void;
  fail(error: unknown): void;
}

/** What a run needs of the one queue, or the several, in which its jobs wait. */
export type JobQueues = Pick<
  RunQueue,
  | 'unassigned'
  | 'holdsRerouted'
  | 'hasJobsToPlace'
  | 'add'
  | 'placeRerouted'
  | 'requestTurn'
  | 'addBackup'
  | 'wantsBack'
  | 'policyReconsiders'
  | 'reconsider'
>;

/** One run's jobs that wait on the origin, or those of them in one lane. It takes them to the gate as late as it can. */
export class RunQueue implements TurnTaker {
  readonly capacity: Capacity;
  readonly priority: number;
  keptPlace: KeptPlace | undefined = undefined;
  readonly #run: QueuedRun;
  readonly #balancer: Balancer;
  readonly #scheduler: Pick<Scheduler, 'enqueue' | 'isPastDeadline'>;
  readonly #gate: Gate;
  readonly #pending = new PendingJobs();
  #held: HeldJobs | undefined = undefined;
  /** Jobs that a policy placed are held apart. They count under the cap, so must not wait behind ones that it stops. */
  #rerouted: HeldJobs | undefined = undefined;
  #justRerouted: JobToPlace[] | undefined = undefined;
  #rebalancer: Rebalancer | undefined = undefined;
  #awaitsTurn = false;

  constructor(
    run: QueuedRun,
    capacity: Capacity,
    balancer: Balancer,
    scheduler: Pick<Scheduler, 'enqueue' | 'isPastDeadline'>,
    priority: number,
  ) {
    this.#run = run;
    this.capacity = capacity;
    this.#balancer = balancer;
    this.#scheduler = scheduler;
    this.priority = priority;
    this.#gate = new Gate(capacity, run);
  }

  /** How many jobs wait for a node to be chosen. */
  get unassigned(): number {
    return this.#pending.size;
  }

  /** The index of the next of them. Jobs that already have a node come before all. */
  get firstIndex(): number {
    return this.#held?.size ? -1 : (this.#pending.peek()?.index ?? -1);
  }

  /** Call `reconsider` first. */
  takeAll(): JobToPlace[] {
    const held = this.#held?.remotes().flatMap((remote) => this.#held?.takeAll(remote) ?? []) ?? [];
    return [...(this.#justRerouted?.splice(0) ?? []), ...held, ...this.#pending.takeAll()];
  }

  add(job: JobToPlace): void {
    if (job.chooser !== 'policy') this.#pending.add(job);
    else if (!this.#justRerouted?.push(job)) this.#justRerouted = [job];
  }

  /** Whether jobs wait here for the nodes that their policy chose. */
  get holdsRerouted(): boolean {
    return Boolean(this.#rerouted?.size);
  }

  /** Jobs that a policy has placed need no turn, since each has already had one. */
  placeRerouted(): void {
    const jobs = this.#justRerouted;
    this.#justRerouted = undefined;
    if (jobs) for (const job of jobs) this.#reroute(job);
  }

  addBackup(job: JobToPlace, avoided: readonly GridNode[]): void {
    this.capacity.eligible.remotes.some(
      (remote) => !avoided.some(({ id }) => id === remote.node.id) && this.#gate.admit(job, remote, 'backup'),
    );
  }

  /** Whether a job that waits on `busy` should be asked back from it. */
  wantsBack(job: JobToPlace, busy: GridNode, idle: readonly GridNode[]): boolean {
    const { capacity } = this;
    const usable = idle.filter((node) => {
      const remote = node === busy ? undefined : capacity.eligible.byId.get(node.id);
      return remote && capacity.isIdle(remote, job.needs) && !capacity.isResting(node);
    });
    this.#rebalancer ??= new Rebalancer(this.#balancer);
    return this.#rebalancer.wantsBack(job, busy, usable);
  }

  /** Call it as a job that a policy placed goes back to that policy. */
  policyReconsiders(job: JobToPlace, busy: GridNode): void {
    this.#rebalancer?.policyReconsiders(job, busy, this.#idleNodes(job));
  }

  /** Frees the held jobs whose node has left, and those of a policy that could start elsewhere. */
  reconsider(): void {
    for (const remote of this.#held?.remotes() ?? []) {
      if (!this.#isEligible(remote)) for (const job of this.#held?.takeAll(remote) ?? []) this.#pending.add(job);
    }
    for (const remote of this.#rerouted?.remotes() ?? []) {
      for (const job of this.#rerouted?.takeAll(remote) ?? []) this.add(job);
    }
  }

  requestTurn(): void {
    if (this.#awaitsTurn || !this.wantsTurn) return;
    this.#awaitsTurn = true;
    this.#scheduler.enqueue(this);
  }

  /* For the scheduler. */

  get isShutOut(): boolean {
    const job = this.#pending.peek();
    return job?.chooser === 'balancer' && !this.holdsRerouted && this.wantsTurn && this.capacity.isFull(job.needs);
  }

  get awaitedNodes(): readonly RemoteNode[] {
    const rerouted = this.#rerouted?.remotes() ?? [];
    if (!this.#run.isUnderCap) return rerouted;
    const needsAnyNode = this.#pending.size > 0 && (this.#held?.size ?? 0) < MOST_HELD;
    return [...rerouted, ...(this.#held?.remotes() ?? []), ...(needsAnyNode ? this.capacity.eligible.remotes : [])];
  }

  isWaitingFor(remote: RemoteNode): boolean {
    if (this.#run.isOver || !this.#isEligible(remote)) return false;
    const job = this.#rerouted?.first(remote) ?? this.#held?.first(remote);
    return !(job
      ? this.#gate.hasRoom(job, remote, job.chooser)
      : this.capacity.hasRoomOn(remote, this.#pending.peek()?.needs));
  }

  takeTurn(): 'more' | 'blocked' | 'done' {
    let isBlocked = false;
    try {
      isBlocked = this.wantsTurn && !this.#placeSome();
    } catch (error) {
      this.#run.fail(error);
    }
    this.#awaitsTurn = !isBlocked && this.wantsTurn;
    if (isBlocked) return 'blocked';
    return this.#awaitsTurn ? 'more' : 'done';
  }

  get wantsTurn(): boolean {
    return !this.#run.permits?.isWaiting && this.hasJobsToPlace;
  }

  get hasJobsToPlace(): boolean {
    if (this.#run.isOver) return false;
    return this.holdsRerouted || (this.#pending.size + (this.#held?.size ?? 0) > 0 && this.#run.isUnderCap);
  }

  /** Places about one slot's worth of jobs. Says whether it got anywhere. */
  #placeSome(): boolean {
    const { capacity } = this;
    let free = this.#freeNodes();
    let cost = 0;
    let handled = 0;
    let readClockAt = JOBS_PER_CLOCK_READING;
    let previous: RemoteNode | 'set-aside' = 'set-aside';
    while (cost < SLOT_COST && handled < MOST_JOBS_PER_TURN && this.wantsTurn) {
      const needs = capacity.hasNeeds ? this.#pending.peek()?.needs : undefined;
      const remote = this.#placeHeld(this.#rerouted) ?? this.#placeHeld(this.#held) ?? this.#placeNext(free);
      if (remote === 'blocked') break;
      const followers = remote !== 'set-aside' && remote === previous ? this.#placeRow(remote, free) : 0;
      previous = remote;
      handled += 1 + followers;
      if (remote !== 'set-aside') cost += needs ? needs.slots * SLOT_COST : (1 + followers) * capacity.cost.of(0);
      if (this.#pending.size === 0) this.#run.refill();
      // In a lane, which nodes are free depends on the job.
      const mayBeFull = remote !== 'set-aside' && (capacity.isCrowded(remote) || !capacity.hasRoomOn(remote));
      if (capacity.hasNeeds || (followers > 0 && followers < JOBS_PER_ROW) || mayBeFull) free = this.#freeNodes();
      if (handled < readClockAt) continue;
      if (this.#scheduler.isPastDeadline()) break;
      readClockAt = handled + JOBS_PER_CLOCK_READING;
    }
    return handled > 0;
  }

  #placeHeld(held: HeldJobs | undefined): RemoteNode | undefined {
    if (!held?.size) return undefined;
    const remote = held.remotes().find((awaited) => {
      const job = held.first(awaited) as JobToPlace;
      return !job.needsNode || this.#gate.admit(job, awaited, job.chooser);
    });
    if (remote) held.takeFirst(remote);
    return remote;
  }

  /** Gives the node that the job went to, if it went to one. */
  #placeNext(free: readonly GridNode[]): RemoteNode | 'set-aside' | 'blocked' {
    const job = this.#pending.peek();
    if (!job || !this.#run.isUnderCap || (this.#held?.size ?? 0) >= MOST_HELD) return 'blocked';
    const { chosenNode, chooser } = job;
    const { permits } = this.#run;
    // The balancer chooses only once the job can go.
    if (!chosenNode && (free.length === 0 || permits?.reserve() === false)) return 'blocked';
    this.#pending.advance();
    if (!job.needsNode) return 'set-aside';
    const remote = chosenNode ? this.capacity.eligible.mappable.get(chosenNode.id) : this.#balance(job, free);
    if (!remote) {
      this.#run.mappedNodeIsMissing(job, chosenNode as GridNode);
      return 'set-aside';
    }
    return this.#admitOrHold(job, remote, chooser);
  }

  #admitOrHold(job: JobToPlace, remote: RemoteNode, chooser: JobToPlace['chooser']): RemoteNode | 'set-aside' {
    if (!this.#held?.first(remote) && this.#gate.admit(job, remote, chooser)) return remote;
    this.#run.permits?.unreserve();
    this.#held ??= new HeldJobs();
    this.#held.add(job, remote);
    return 'set-aside';
  }

  /**
   * Tiny jobs follow each other to one node, so the gate is asked once for a row of them. The row ends with the first
   * job that the balancer sends elsewhere. Gives how many jobs it had.
   */
  #placeRow(remote: RemoteNode, free: readonly GridNode[]): number {
    const booking = !this.#held?.size && !this.holdsRerouted && this.#gate.admitRow(remote, JOBS_PER_ROW);
    if (!booking) return 0;
    this.#run.refill(JOBS_PER_ROW);
    for (let placed = 0; placed < JOBS_PER_ROW; placed++) {
      const job = this.#pending.peek();
      if (job?.chooser !== 'balancer' || job.argBytes >= BYTES_PER_UNIT || !job.needsNode) return placed;
      this.#pending.advance();
      const chosen = this.#balance(job, free);
      if (chosen !== remote) {
        this.#admitOrHold(job, chosen, 'balancer');
        return placed + 1;
      }
      this.#run.start(job, remote, booking, true);
    }
    return JOBS_PER_ROW;
  }

  #balance(job: JobToPlace, free: readonly GridNode[]): RemoteNode {
    const redirect = this.#rebalancer?.takeRedirect(job);
    return redirect && free.includes(redirect.node) ? redirect : this.#balancer.choose(job, free);
  }

  #reroute(job: JobToPlace): void {
    if (!job.needsNode) return;
    const node = job.chosenNode as GridNode;
    const remote = this.capacity.eligible.byId.get(node.id);
    if (
      !remote ||
      (job.wasTurnedAway && !this.capacity.isIdle(remote, job.needs) && this.wantsBack(job, node, this.#idleNodes(job)))
    ) {
      this.#run.handBack(job, remote?.node ?? node);
    } else if (this.#rerouted?.first(remote) || !this.#gate.admit(job, remote, 'policy')) {
      this.#rerouted ??= new HeldJobs();
      this.#rerouted.add(job, remote);
    }
  }

  #freeNodes(): readonly GridNode[] {
    return this.capacity.freeAmong(this.capacity.eligible.remotes, this.#pending.peek()?.needs);
  }

  #idleNodes({ needs }: JobToPlace): GridNode[] {
    return this.capacity.idle(needs).map(({ node }) => node);
  }

  #isEligible(remote: RemoteNode): boolean {
    return this.capacity.eligible.mappable.get(remote.node.id) === remote;
  }
}

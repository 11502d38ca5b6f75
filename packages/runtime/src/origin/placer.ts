import { GridError, type GridNode } from '@rekindle/core';
import { type Sealed, sizeOf } from '@rekindle/protocol';
import { Balancer } from './balancer.js';
import type { Job } from './job.js';
import { SLOT_COST } from './job-cost.js';
import type { Chooser, Member } from './member.js';
import { attemptFailed, nodeLeft } from './outcomes.js';
import { PendingJobs } from './pending-jobs.js';
import type { TaskRun } from './task-run.js';

const MOST_JOBS_PER_TURN = 512;
const JOBS_PER_CLOCK_READING = 32;
/** Past this many jobs that wait for a particular node, `split` waits too. */
const MOST_HELD = 4096;

/** Sends one run's pending jobs to nodes, as late as it can. */
export class Placer {
  readonly pending = new PendingJobs();
  readonly balancer: Balancer;
  readonly #run: TaskRun;
  #shared: { readonly value: Sealed; readonly sentTo: Set<Member> } | undefined;

  constructor(run: TaskRun) {
    this.#run = run;
    this.balancer = new Balancer(run);
  }

  /** Whether the run has a job to place, and `maxConcurrentJobs` allows one more. */
  get wantsTurn(): boolean {
    return this.pending.size > 0 && !this.#run.isOver && this.#run.isUnderCap;
  }

  /** Whether no node has room for a balanced job. */
  get isShutOut(): boolean {
    const { kind, placesItself } = this.#run;
    return !placesItself && !kind.topology.members.some((member) => kind.hasRoomOn(member));
  }

  /** The nodes on which room would let it go on, once it is blocked. */
  get awaitedMembers(): readonly Member[] {
    const { pending } = this;
    const needsAnyNode = pending.unassigned > 0 && pending.heldCount < MOST_HELD;
    return [...pending.chosenMembers(), ...(needsAnyNode ? this.#run.kind.topology.members : [])];
  }

  /** Whether `member` still has no room for the job that it would get. */
  isWaitingFor(member: Member): boolean {
    const { kind, isOver } = this.#run;
    if (isOver || kind.topology.mappable.get(member.node.id) !== member) return false;
    const job = this.pending.firstHeldFor(member);
    return !(job ? this.#fits(job, member) : kind.hasRoomOn(member));
  }

  share(value: Sealed): void {
    this.#shared = { value, sentTo: new Set() };
  }

  /** Places about one slot's worth of jobs. Says whether it got anywhere. */
  placeSome(deadline: number): boolean {
    const { kind, feed, world } = this.#run;
    let free = kind.freeAmong(kind.topology.members);
    let cost = 0;
    let handled = 0;
    while (cost < SLOT_COST && handled < MOST_JOBS_PER_TURN && this.wantsTurn) {
      const member = this.#placeHeld() ?? this.#placeNext(free);
      if (member === 'blocked') break;
      if (member !== 'set-aside') {
        cost += kind.cost.of(0);
        if (member.isCrowded || !kind.hasRoomOn(member)) free = kind.freeAmong(kind.topology.members);
      }
      if (this.pending.unassigned === 0) feed.topUp();
      if (++handled % JOBS_PER_CLOCK_READING === 0 && world.clock.now() > deadline) break;
    }
    return handled > 0;
  }

  dispatch(job: Job, member: Member, chooser: Chooser = job.mappedTo ? 'map' : 'balancer'): Member {
    const run = this.#run;
    if (this.#shared && !this.#shared.sentTo.has(member)) {
      const { value, sentTo } = this.#shared;
      sentTo.add(member);
      member.send({ type: 'shared', task: run.id, value }, sizeOf(value));
    }
    if (run.rules.stealable && member.steals) run.kind.tellThieves(member);
    this.balancer.usedNodes.add(member.node.id);
    job.mappedTo = undefined;
    job.placement = member.place(job, chooser);
    job.send({ type: job.straggler ? 'BACK_UP' : 'DISPATCH' });
    run.origin.peer.detector.hurry();
    if (run.wants('job.dispatched')) {
      run.emit({ type: 'job.dispatched', index: job.index, attempt: job.attempt, node: member.node });
    }
    return member;
  }

  /** Frees jobs that were waiting for a node that has since left. */
  nodesChanged(): void {
    const { pending } = this;
    for (const member of pending.chosenMembers()) {
      if (this.#run.kind.topology.mappable.get(member.node.id) === member) continue;
      for (let job = pending.takeHeldFor(member); job; job = pending.takeHeldFor(member)) pending.takeBack(job);
    }
  }

  close(): void {
    for (const member of this.#shared?.sentTo ?? []) member.send({ type: 'forget-shared', task: this.#run.id });
    this.#shared = undefined;
    this.pending.clear();
  }

  #placeHeld(): Member | undefined {
    if (this.pending.heldCount === 0) return undefined;
    const member = this.pending.chosenMembers().find((awaited) => !this.isWaitingFor(awaited));
    return member && this.dispatch(this.pending.takeHeldFor(member) as Job, member);
  }

  /** Gives the node that the job went to, if it went to one. */
  #placeNext(free: readonly GridNode[]): Member | 'set-aside' | 'blocked' {
    const { pending } = this;
    const job = pending.peek();
    if (!job || pending.heldCount >= MOST_HELD || (!job.mappedTo && free.length === 0)) return 'blocked';
    pending.advance();
    const member = job.mappedTo
      ? this.#run.kind.topology.mappable.get(job.mappedTo.id)
      : this.balancer.choose(job, free);
    if (member && this.#fits(job, member) && !pending.firstHeldFor(member)) return this.dispatch(job, member);
    if (member) pending.hold(job, member);
    else this.#mappedNodeIsMissing(job, job.mappedTo as GridNode);
    return 'set-aside';
  }

  #fits(job: Job, member: Member): boolean {
    return job.mappedTo ? member.hasRoomForMapped() : this.#run.kind.hasRoomOn(member);
  }

  #mappedNodeIsMissing(job: Job, node: GridNode): void {
    job.mappedTo = undefined;
    if (this.#run.rules.term > 1) {
      // A replayed map() is given the nodes of its first run, which may be long gone.
      this.pending.takeBack(job);
    } else if (job.standingOf(node) === 'unknown') {
      throw new GridError(
        'UNKNOWN_NODE',
        `map() of task "${job.taskName}" placed job ${job.index} on "${node.name}", which may not run it. ` +
          'Use the nodes that map() is given.',
      );
    } else {
      // It is as if the node had left just after the job was sent.
      job.send({ type: 'DISPATCH' });
      attemptFailed(job, nodeLeft(node, job.attempt));
    }
  }
}

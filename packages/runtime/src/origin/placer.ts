import { GridError, type GridNode, messageOf, type NodeLoad, type TaskIdentity, userCodeError } from '@rekindle/core';
import { Fifo, type Sealed, sizeOf } from '@rekindle/protocol';
import type { Job } from './job.js';
import { SLOT_COST } from './job-cost.js';
import type { Chooser, Member } from './member.js';
import { attemptFailed, nodeLeft } from './outcomes.js';
import type { TaskRun } from './task-run.js';

const MOST_JOBS_PER_TURN = 512;
const JOBS_PER_CLOCK_READING = 32;
/** Past this many jobs that wait for a particular node, `split` waits too. */
const MOST_HELD = 4096;

/** Finds nodes for one run's pending jobs, as late as it can. */
export class Placer {
  readonly usedNodes = new Set<string>();
  readonly #run: TaskRun;
  readonly #identity: TaskIdentity;
  readonly #pending = new Fifo<Job>();
  /** Jobs that have been under way before. They go first, since results may be waiting for them. */
  #returned: Job[] = [];
  /** Jobs whose chosen node has no room. */
  #held: Map<Member, Fifo<Job>> | undefined;
  #heldCount = 0;
  #turn: number;
  #shared: { readonly value: Sealed; readonly sentTo: Set<Member> } | undefined;

  constructor(run: TaskRun) {
    this.#run = run;
    this.#turn = run.serial;
    this.#identity = { id: run.id, name: run.name };
  }

  /** Pending jobs that no node has been chosen for. */
  get unassigned(): number {
    return this.#pending.size + this.#returned.length;
  }

  get pendingCount(): number {
    return this.unassigned + this.#heldCount;
  }

  /** Whether the run has a job to place, and `maxConcurrentJobs` allows one more. */
  get wantsTurn(): boolean {
    return this.pendingCount > 0 && this.#run.isUnderCap;
  }

  /** The nodes that its held jobs wait for. */
  get awaitedMembers(): Member[] {
    return [...(this.#held ?? [])].filter(([, jobs]) => jobs.size > 0).map(([member]) => member);
  }

  /** Whether it holds a job for `member`, which still has no room for it. */
  isWaitingFor(member: Member): boolean {
    const job = this.#held?.get(member)?.at(0);
    return job !== undefined && !this.#fits(job, member);
  }

  share(value: Sealed): void {
    this.#shared = { value, sentTo: new Set() };
  }

  add(job: Job): void {
    this.#pending.push(job);
  }

  takeBack(job: Job): void {
    this.#returned.push(job);
  }

  /** Whether the run wants a turn, but no node has room for a balanced job. */
  isShutOut(): boolean {
    const { kind, placesItself } = this.#run;
    return !placesItself && !kind.topology.members.some((member) => kind.hasRoomOn(member));
  }

  /** Places about one slot's worth of jobs. Says whether it got anywhere. */
  placeSome(deadline: number): boolean {
    const run = this.#run;
    const { kind } = run;
    let free = kind.freeAmong(kind.topology.members);
    let cost = 0;
    let handled = 0;
    while (cost < SLOT_COST && handled < MOST_JOBS_PER_TURN && !run.isOver && this.wantsTurn) {
      const member = this.#placeHeld() ?? this.#placeNext(free);
      if (member === false) break;
      if (member) cost += kind.cost.of(0);
      if (member && (member.isCrowded || !kind.hasRoomOn(member))) free = kind.freeAmong(kind.topology.members);
      if (this.unassigned === 0) run.feed.topUp();
      if (++handled % JOBS_PER_CLOCK_READING === 0 && run.world.clock.now() > deadline) break;
    }
    return handled > 0;
  }

  dispatch(job: Job, member: Member, chooser: Chooser): void {
    const run = this.#run;
    if (this.#shared && !this.#shared.sentTo.has(member)) {
      const { value, sentTo } = this.#shared;
      sentTo.add(member);
      member.send({ type: 'shared', task: run.id, value }, sizeOf(value));
    }
    if (run.rules.stealable && member.steals) run.kind.tellThieves(member);
    this.usedNodes.add(member.node.id);
    job.mappedTo = undefined;
    job.placement = member.place(job, chooser);
    job.send({ type: job.straggler ? 'BACK_UP' : 'DISPATCH' });
    run.origin.peer.detector.hurry();
    if (run.wants('job.dispatched')) {
      run.emit({ type: 'job.dispatched', index: job.index, attempt: job.attempt, node: member.node });
    }
  }

  /** Keeps a job on the origin until its chosen node has room. */
  hold(job: Job, member: Member): void {
    this.#held ??= new Map();
    const held = this.#held.get(member) ?? new Fifo();
    this.#held.set(member, held);
    held.push(job);
    this.#heldCount++;
  }

  /** For a failover policy. */
  balanceAmong(nodes: readonly GridNode[], job: Job): GridNode | null {
    if (nodes.length === 0) return null;
    const { kind } = this.#run;
    const members = nodes.flatMap(({ id }) => kind.topology.byId.get(id) ?? []);
    const awake = members
      .filter((member) => !kind.rest.isResting(member, kind.topology.members))
      .map(({ node }) => node);
    const chosen = this.#pick(job, nodes, [kind.freeAmong(members), awake].find((some) => some.length > 0) ?? nodes);
    // Jobs that fail together are all asked about before any is sent, and must not all find one node unused.
    this.usedNodes.add(chosen.id);
    return chosen;
  }

  /** Frees jobs that were waiting for a node that has since left. */
  nodesChanged(): void {
    for (const [member, jobs] of this.#held ?? []) {
      if (this.#run.kind.topology.mappable.get(member.node.id) === member) continue;
      this.#held?.delete(member);
      this.#heldCount -= jobs.size;
      for (let job = jobs.shift(); job; job = jobs.shift()) this.add(job);
    }
  }

  close(): void {
    for (const member of this.#shared?.sentTo ?? []) member.send({ type: 'forget-shared', task: this.#run.id });
    this.#shared = undefined;
    this.#held = undefined;
    this.#returned = [];
  }

  #placeHeld(): Member | undefined {
    for (const [member, jobs] of this.#heldCount > 0 ? (this.#held ?? []) : []) {
      const job = jobs.at(0);
      if (!job || !this.#fits(job, member)) continue;
      jobs.shift();
      this.#heldCount--;
      this.dispatch(job, member, job.mappedTo ? 'map' : 'balancer');
      return member;
    }
    return undefined;
  }

  /** Gives the node that the job went to, `undefined` if it was otherwise dealt with, or `false` if it cannot be. */
  #placeNext(free: readonly GridNode[]): Member | undefined | false {
    const job = this.#returned.at(-1) ?? this.#pending.at(0);
    if (!job || this.#heldCount >= MOST_HELD || (!job.mappedTo && free.length === 0)) return false;
    if (!this.#returned.pop()) this.#pending.shift();
    const member = job.mappedTo ? this.#mappedMember(job, job.mappedTo) : this.#balancedMember(job, free);
    if (!member) return undefined;
    if (this.#fits(job, member) && !this.#held?.get(member)?.size) {
      this.dispatch(job, member, job.mappedTo ? 'map' : 'balancer');
      return member;
    }
    this.hold(job, member);
    return undefined;
  }

  #fits(job: Job, member: Member): boolean {
    return job.mappedTo ? member.hasRoomForMapped() : this.#run.kind.hasRoomOn(member);
  }

  #mappedMember(job: Job, node: GridNode): Member | undefined {
    const member = this.#run.kind.topology.mappable.get(node.id);
    if (member) return member;
    // A replayed map() is given the nodes of its first run, which may be long gone.
    if (this.#run.rules.term > 1) {
      job.mappedTo = undefined;
      this.takeBack(job);
      return undefined;
    }
    if (job.standingOf(node) === 'unknown') {
      throw new GridError(
        'UNKNOWN_NODE',
        `map() of task "${job.taskName}" placed job ${job.index} on "${node.name}", which may not run it. ` +
          'Use the nodes that map() is given.',
      );
    }
    job.mappedTo = undefined;
    job.send({ type: 'DISPATCH' });
    attemptFailed(job, nodeLeft(node, job.attempt));
    return undefined;
  }

  #balancedMember(job: Job, free: readonly GridNode[]): Member {
    const { nodes, byId } = this.#run.kind.topology;
    return byId.get(this.#pick(job, nodes, free).id) as Member;
  }

  #pick(job: Job, nodes: readonly GridNode[], free: readonly GridNode[]): GridNode {
    const { kind, world } = this.#run;
    const { name, spi } = kind.spis.balancer;
    let chosen: GridNode | undefined;
    try {
      chosen = spi.pick({
        task: this.#identity,
        job,
        turn: this.#turn++,
        nodes,
        free,
        loadOf: this.#loadOf,
        random: world.random,
      });
    } catch (error) {
      throw userCodeError(`The load balancer "${name}"`, error);
    }
    const id = chosen?.id;
    if (nodes === kind.topology.nodes ? kind.topology.byId.has(id) : nodes.some((node) => node.id === id))
      return chosen;
    const named = JSON.stringify(messageOf(chosen?.name ?? chosen));
    throw new GridError(
      'UNKNOWN_NODE',
      `The load balancer "${name}" picked ${named}. Return one of the nodes it is given.`,
    );
  }

  readonly #loadOf = ({ id }: GridNode): NodeLoad => this.#run.origin.roster.get(id)?.load ?? { slots: 0, jobs: 0 };
}

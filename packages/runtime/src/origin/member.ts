import type { Span } from '@opentelemetry/api';
import type { GridNode, NodeLoad, NodeReport } from '@rekindle/core';
import { type JobsMessage, type Link, sizeOf, type ToNode } from '@rekindle/protocol';
import type { Watch } from '../peer/failure-detector.js';
import { SerialMap } from '../support/serial-map.js';
import type { Job } from './job.js';
import { SLOT_COST } from './job-cost.js';
import { endSpan, startAttemptSpan, traceHeadersOf } from './tracing.js';

const MOST_JOBS_AHEAD = 8192;
/** How many slots' worth of jobs `map` may put in a node's waiting list. The rest wait on the origin. */
const MAPPED_DEPTH = 256;

/** Who chose the node: the load balancer, `map`, or a failover policy. */
export type Chooser = 'balancer' | 'map' | 'policy';

/** One attempt at a job on one node. Once its ticket is released, whatever comes back for it is dropped. */
export interface Placement {
  readonly job: Job;
  readonly member: Member;
  readonly ticket: number;
  readonly attempt: number;
  readonly chooser: Chooser;
  readonly cost: number;
  readonly span: Span | undefined;
  /** A backup copy has taken over the job's checkpoints. */
  lostCheckpoints: boolean;
}

/** A node as one origin sees it: what it has been sent, and how much more it can take. */
export class Member {
  readonly node: GridNode;
  readonly watch: Watch;
  readonly placements = new SerialMap<Placement>();
  report: NodeReport;
  steals = false;
  draining = false;
  /** Jobs of other origins that it runs or holds. */
  foreignJobs = 0;
  /** It handed jobs back, so it gets none ahead until it finishes one. */
  stalled = false;
  /** Opened by the first message. */
  link: Link<ToNode> | undefined;

  readonly #openLink: (member: Member) => Link<ToNode>;
  #lastJobs: JobsMessage | undefined;
  #nextTicket = 1;
  #placedJobs = 0;
  #placedCost = 0;
  #mappedCost = 0;

  constructor(report: NodeReport, watch: Watch, openLink: (member: Member) => Link<ToNode>) {
    this.node = Object.freeze({ id: report.id, name: report.name, attributes: Object.freeze(report.attributes) });
    this.report = report;
    this.watch = watch;
    this.#openLink = openLink;
  }

  /** Whether it belongs in a topology. */
  get isLive(): boolean {
    return !this.draining && (this.watch.state === 'alive' || this.watch.state === 'doubted');
  }

  get load(): NodeLoad {
    return { slots: this.report.slots, jobs: this.placements.size + this.foreignJobs };
  }

  /** Whether a job sent now would have to wait behind work that this origin does not pace. */
  get isCrowded(): boolean {
    return (this.foreignJobs > 0 || this.#mappedCost > 0) && !this.hasIdleSlot;
  }

  get hasIdleSlot(): boolean {
    return this.placements.size + this.foreignJobs < this.report.slots;
  }

  hasRoom(sendAhead: boolean): boolean {
    const { slots } = this.report;
    if (this.watch.state !== 'alive') return false;
    if (this.#placedJobs < slots) return true;
    return sendAhead && !this.stalled && this.#placedCost < slots * SLOT_COST && this.#placedJobs < MOST_JOBS_AHEAD;
  }

  hasRoomForMapped(): boolean {
    const slots = Math.max(1, this.report.slots);
    const most = Math.max(MOST_JOBS_AHEAD, slots);
    return this.#mappedCost < slots * SLOT_COST * MAPPED_DEPTH && this.placements.size < most;
  }

  send(message: ToNode, bytes = 0): void {
    this.link ??= this.#openLink(this);
    this.link.send(message, bytes);
  }

  place(job: Job, chooser: Chooser): Placement {
    const { run, attempt } = job;
    const bytes = sizeOf(job.sealedArg);
    const ahead = chooser === 'balancer' && this.#placedJobs >= this.report.slots;
    const span = run.span && startAttemptSpan(run.span, job, this.node);
    const cost = run.kind.cost.of(bytes);
    const placement: Placement = {
      job,
      member: this,
      ticket: this.#nextTicket++,
      attempt,
      chooser,
      cost,
      span,
      lostCheckpoints: false,
    };
    this.placements.add(placement.ticket, placement);
    this.#account(placement, 1);

    const last = this.#lastJobs;
    const { isolation, steals } = job;
    const alike = last?.task === run.id && last.ahead === ahead && last.attempt === attempt && !span;
    if (alike && last.isolation === isolation && last.steals === steals && this.link?.reserveIn(last, bytes)) {
      last.indexes.push(job.index);
      last.args.push(job.sealedArg);
      return placement;
    }
    const message: JobsMessage = {
      type: 'jobs',
      task: run.id,
      rules: run.rules,
      ticket: placement.ticket,
      ahead,
      isolation,
      attempt,
      steals,
      trace: span && traceHeadersOf(span),
      indexes: [job.index],
      args: [job.sealedArg],
    };
    this.#lastJobs = message;
    this.send(message, bytes);
    return placement;
  }

  /** This is the fence: a ticket gives its placement only once. */
  release(ticket: number): Placement | undefined {
    const placement = this.placements.take(ticket);
    if (!placement) return undefined;
    this.#account(placement, -1);
    if (this.placements.size === 0) this.#lastJobs = undefined;
    return placement;
  }

  #account({ chooser, cost }: Placement, sign: 1 | -1): void {
    if (chooser === 'map') {
      this.#mappedCost += sign * cost;
    } else {
      this.#placedJobs += sign;
      this.#placedCost += sign * cost;
    }
  }
}

/** Fences attempts off, and tells their nodes to stop them. */
export function withdraw(placements: Iterable<Placement>): void {
  const tickets = new Map<Member, number[]>();
  for (const { member, ticket, span } of placements) {
    if (!member.release(ticket)) continue;
    if (span) endSpan(span);
    if (!tickets.get(member)?.push(ticket)) tickets.set(member, [ticket]);
  }
  for (const [member, withdrawn] of tickets) member.send({ type: 'cancel', tickets: withdrawn });
}

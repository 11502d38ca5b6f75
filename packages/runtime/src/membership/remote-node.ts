import { GridError, type GridNode, Needs, type NodeLoad, type NodeReport, ResourceSum } from '@rekindle/core';
import {
  type JobQuestion,
  type JobRules,
  type JobsMessage,
  type Link,
  type MessageOf,
  type Notice,
  type Sealed,
  sizeOf,
  type ToNode,
  type ToOrigin,
} from '@rekindle/protocol';
import type { PeerState } from '../peer/failure-detector.js';
import { answerOf } from '../support/calls.js';
import type { TraceHeaders } from '../support/trace-context.js';
import { type Departure, type Ticket, Tickets } from './tickets.js';

export function checkpointRefused(): GridError {
  return new GridError(
    'CHECKPOINT_REFUSED',
    'This attempt has been superseded, so its checkpoints and subtasks are refused. Let it end.',
  );
}

/** What a node is told of one job. */
export interface JobToSend {
  readonly encodedArg: Sealed;
  readonly argBytes: number;
  readonly isolation: number;
  readonly steals: number;
  readonly rejections: number;
}

/** The attempts of a durable task that a node has kept for its new owner. */
export type Offer = MessageOf<ToOrigin, 'attempts'>;

interface Inquiry {
  readonly needsProof: boolean;
  answer(offer: Offer | undefined): void;
  decline(): void;
}

const SUSPENDED_PER_SLOT = 64;

type OpenLink = (receive: (message: ToOrigin) => void) => Link<ToNode>;

/** A node as one origin sees it: what it last said of itself, the link to it, and the attempts that it holds. */
export class RemoteNode {
  readonly node: GridNode;
  readonly tickets: Tickets;
  /** Its slots and other resources. */
  readonly total: ResourceSum;
  report: NodeReport;
  steals = false;
  draining = false;
  /** The slots that other origins' running and waiting jobs need. */
  foreignSlots = 0;
  /** It handed jobs back, and has not finished one since. */
  stalled = false;
  /** Its waiting list has turned a job away, and it has not been heard from since with better news. */
  refuses = false;
  /** Opened by the first message. */
  link: Link<ToNode> | undefined;

  readonly #watch: { readonly state: PeerState };
  readonly #openLink: OpenLink;
  /** Both by submission. */
  readonly #inquiries = new Map<string, Inquiry>();
  readonly #abandonedInquiries = new Map<string, Inquiry>();
  /** All that other origins' jobs need. */
  #foreign = new ResourceSum();
  /** The last message sent. While it is still in the link's open batch, more jobs or tickets can join it. */
  #last: ToNode | undefined;

  constructor(report: NodeReport, watch: { readonly state: PeerState }, openLink: OpenLink) {
    this.node = Object.freeze({ id: report.id, name: report.name, attributes: Object.freeze(report.attributes) });
    this.tickets = new Tickets(this.node, (type, id) => this.#tell(type, id));
    this.total = new ResourceSum({ ...report.resources, slots: report.slots });
    this.report = report;
    this.#watch = watch;
    this.#openLink = openLink;
  }

  get state(): PeerState {
    return this.#watch.state;
  }

  /** Whether it belongs in a topology. */
  get isLive(): boolean {
    return !this.draining && (this.state === 'alive' || this.state === 'doubted');
  }

  get load(): NodeLoad {
    return { slots: this.report.slots, jobs: this.#slotsTaken };
  }

  /** 0 until it has been measured. */
  get roundTripMs(): number {
    return this.link?.roundTripMs ?? 0;
  }

  get hasIdleSlot(): boolean {
    return this.freeSlots >= 1;
  }

  /** It may be a fraction, or below zero. */
  get freeSlots(): number {
    return this.report.slots - this.#slotsTaken;
  }

  /** Whether a job with these needs would start at once. */
  hasFree(needs: Needs): boolean {
    const { laned, plainJobs } = this.tickets;
    return this.total.minus(laned, this.#foreign).add(Needs.ONE_SLOT, -plainJobs).covers(needs);
  }

  get #slotsTaken(): number {
    return this.tickets.plainJobs + this.tickets.lanedSlots + this.foreignSlots;
  }

  announced({ node, steals, session }: MessageOf<Notice, 'announce'>): void {
    this.report = node;
    this.steals = steals;
    this.draining ||= node.draining;
    if (!session) return;
    this.refuses = false;
    this.#foreign = new ResourceSum(session.foreignNeeds).add(Needs.ONE_SLOT, session.foreignJobs);
    this.foreignSlots = this.#foreign.amountOf('slots');
  }

  /** A hand-back can tell of a drain before the next announcement does. */
  beganDraining(): void {
    this.draining = true;
  }

  send(message: ToNode, bytes = 0): void {
    this.link ??= this.#openLink((received) => this.#receive(received));
    this.#last = message;
    this.link.send(message, bytes);
  }

  /** `ahead` marks a job that is sent only to hide the round trip. */
  sendJob(ticket: Ticket, job: JobToSend, task: string, rules: JobRules, ahead: boolean, trace?: TraceHeaders): void {
    const { encodedArg, argBytes, isolation, steals, rejections } = job;
    const { id, index, number: attempt } = ticket;
    const needs = ticket.booking.laned?.needs.amounts;
    const last = this.#last as JobsMessage | undefined;
    const isAlike = last?.type === 'jobs' && last.rules === rules && last.ahead === ahead && last.attempt === attempt;
    const joins =
      isAlike &&
      last.isolation === isolation &&
      last.steals === steals &&
      last.rejections === rejections &&
      last.trace === trace &&
      last.needs === needs;
    if (joins && last.ticket + last.indexes.length === id && this.link?.reserveIn(last, argBytes)) {
      const { tasks, sizes } = last;
      // Comparing two ids that differ is slow, and a task's first job needs no comparison.
      if (index > 0 && tasks[tasks.length - 1] === task) (sizes[sizes.length - 1] as number)++;
      else sizes[tasks.push(task) - 1] = 1;
      last.indexes.push(index);
      last.args.push(encodedArg);
      return;
    }
    const [tasks, sizes, indexes, args] = [[task], [1], [index], [encodedArg]];
    this.send(
      {
        type: 'jobs',
        tasks,
        sizes,
        rules,
        ticket: id,
        ahead,
        isolation,
        attempt,
        steals,
        rejections,
        trace,
        needs,
        indexes,
        args,
      },
      argBytes,
    );
  }

  /** Asks for a durable task's attempts. Gives `undefined` if the node departs first, and calls `decline` if it answers after all. */
  takeOver(
    request: MessageOf<ToNode, 'take-over'>,
    needsProof: boolean,
    decline: () => void,
  ): Promise<Offer | undefined> {
    if (this.state === 'suspected' && !needsProof) return Promise.resolve(undefined);
    this.send(request);
    this.#inquiries.get(request.submission)?.answer(undefined);
    return new Promise((answer) => this.#inquiries.set(request.submission, { needsProof, answer, decline }));
  }

  /** Whether anything here waits on the node. */
  get isAwaited(): boolean {
    return this.tickets.size + this.#inquiries.size > 0;
  }

  departed(how: Departure): void {
    this.tickets.nodeDeparted(how);
    for (const [submission, inquiry] of this.#inquiries) {
      if (how === 'suspected' && inquiry.needsProof) continue;
      this.#answerInquiry(submission, undefined);
      this.#abandonedInquiries.set(submission, inquiry);
    }
  }

  #answerInquiry(submission: string, offer: Offer | undefined): void {
    this.#inquiries.get(submission)?.answer(offer);
    this.#inquiries.delete(submission);
  }

  #tell(type: 'cancel' | 'journalled', id: number): void {
    const last = this.#last;
    if (last?.type === type && this.link?.reserveIn(last, 0)) last.tickets.push(id);
    else this.send({ type, tickets: [id] });
  }

  #receive(message: ToOrigin): void {
    const { tickets } = this;
    if (message.type === 'progress') {
      const ticket = tickets.get(message.ticket);
      ticket?.holder.progressed(ticket, message.data);
    } else if (message.type === 'started') {
      const ticket = tickets.get(message.ticket);
      ticket?.holder.started(ticket);
    } else if ('request' in message) {
      this.#answerCall(message);
    } else if (message.type === 'attempts') {
      this.#abandonedInquiries.get(message.submission)?.decline();
      if (!this.#abandonedInquiries.delete(message.submission)) this.#answerInquiry(message.submission, message);
    } else if (message.type === 'suspended') {
      tickets.suspend(message.ticket, message.isSuspended, SUSPENDED_PER_SLOT * this.report.slots);
    } else {
      this.stalled = message.type === 'returned';
      this.refuses = message.type === 'failed' && message.cause === 'rejected' && !message.thief;
      if (message.type === 'done') tickets.done(message);
      else if (message.type === 'failed') tickets.failed(message);
      else tickets.returned(message.tickets);
      // Its arguments would otherwise stay reachable until the next message.
      if (tickets.size === 0) this.#last = undefined;
    }
  }

  /** Checkpoints, durable subtasks and limited starts pass through the origin, the one place that knows for certain which attempt is current. */
  #answerCall(request: JobQuestion): void {
    const ticket = this.tickets.get(request.ticket);
    void answerOf(ticket?.holder.called(ticket, request) ?? Promise.reject(checkpointRefused())).then(
      ({ value, error }) => this.send({ type: 'answer', request: request.request, value, error }, sizeOf(value)),
    );
  }
}

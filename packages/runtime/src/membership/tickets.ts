import { type GridNode, type Needs, ResourceSum, type SentAttempt, SerialMap } from '@rekindle/core';
import { type JobQuestion, type MessageOf, type Sealed, type ToOrigin, totalSizeOf } from '@rekindle/protocol';

/** `suspected` is not proof. After `drained`, nothing that the node still held had started. */
export type Departure = 'suspected' | 'lost' | 'drained';

/** The run that an attempt belongs to. Of the four ways in which an attempt can end, it hears one, once. */
export interface TicketHolder {
  /** Whether it would rather wait for proof that a node has gone. */
  readonly outwaitsSuspicion: boolean;
  succeeded(ticket: Ticket, value: Sealed): void;
  failed(ticket: Ticket, report: MessageOf<ToOrigin, 'failed'>): void;
  returned(ticket: Ticket): void;
  lost(ticket: Ticket): void;
  /** The node had given this origin up. Attempts that are still open after this are lost. */
  forgotten(): void;
  /** What such jobs take, on average. */
  measured(ms: number, valueBytes: number, jobs: number): void;
  /** Only told under a rate limit. */
  started(ticket: Ticket): void;
  progressed(ticket: Ticket, data: Sealed): void;
  called(ticket: Ticket, request: JobQuestion): Promise<Sealed>;
  /** Whether the job should leave its node's waiting list, given that these nodes are idle. */
  wantsBack(ticket: Ticket, idle: readonly GridNode[]): boolean;
}

/** How much of a node an attempt takes up. */
export interface Booking {
  readonly cost: number;
  /** It was put in the node's waiting list on purpose, and takes none of the room that the balancer deals out. */
  readonly isQueued: boolean;
  /** Set for a job with needs, which is counted in its lane and has no cost. */
  readonly laned: { readonly lane: string; readonly needs: Needs } | undefined;
}

/** The attempts that one lane has on a node. */
interface LaneLoad {
  jobs: number;
  readonly needs: ResourceSum;
}

/** One attempt at a job on one node. Once it is released, whatever comes back for it is dropped. */
export class Ticket implements SentAttempt {
  readonly id: number;
  readonly holder: TicketHolder;
  /** The job's index in its run. */
  readonly index: number;
  readonly number: number;
  readonly booking: Booking;
  /** Written by the dispatcher. It waits for the journal, so the loss of its node costs its job nothing. */
  isUnsent = false;
  readonly #issuer: Tickets;

  constructor(issuer: Tickets, id: number, holder: TicketHolder, index: number, number: number, booking: Booking) {
    this.#issuer = issuer;
    this.id = id;
    this.holder = holder;
    this.index = index;
    this.number = number;
    this.booking = booking;
  }

  get node(): GridNode {
    return this.#issuer.node;
  }

  withdraw(): void {
    this.#issuer.withdraw(this.id);
  }

  /** Lets the node forget the attempt's outcome. */
  journalled(): void {
    this.#issuer.tell('journalled', this.id);
  }
}

type TellNode = (type: 'cancel' | 'journalled', ticket: number) => void;

/** The attempts that one node holds for this origin. This is the fence that counts each attempt once. */
export class Tickets {
  readonly node: GridNode;
  /** The count and cost of the attempts that are not queued on purpose, and the cost of those that are. */
  pacedJobs = 0;
  pacedCost = 0;
  queuedCost = 0;
  /** How many attempts need one slot, what the others need together, and how many slots that is. */
  plainJobs = 0;
  readonly laned = new ResourceSum();
  lanedSlots = 0;
  readonly #lanes = new Map<string, LaneLoad>();
  readonly #open = new SerialMap<Ticket>();
  readonly tell: TellNode;
  /** The attempts that wait for subtasks, and so take up no room. */
  readonly #suspended = new Set<Ticket>();
  #lastId = 0;

  constructor(node: GridNode, tell: TellNode) {
    this.node = node;
    this.tell = tell;
  }

  get size(): number {
    return this.#open.size;
  }

  get(id: number): Ticket | undefined {
    return this.#open.get(id);
  }

  inLane(lane: string): Readonly<LaneLoad> | undefined {
    return this.#lanes.get(lane);
  }

  all(): Ticket[] {
    return this.#open.values();
  }

  issue(holder: TicketHolder, index: number, attempt: number, booking: Booking): Ticket {
    const ticket = new Ticket(this, ++this.#lastId, holder, index, attempt, booking);
    this.#open.add(ticket.id, ticket);
    this.#count(ticket, 1);
    return ticket;
  }

  /** Says whether the ticket was still open. */
  withdraw(id: number): boolean {
    if (!this.#release(id)) return false;
    this.tell('cancel', id);
    return true;
  }

  done({ ticket: first, values, ms }: MessageOf<ToOrigin, 'done'>): void {
    let isMeasured = false;
    for (let at = 0; at < values.length; at++) {
      const ticket = this.#release(first + at);
      if (!ticket) continue;
      if (!isMeasured) ticket.holder.measured(ms, totalSizeOf(values) / values.length, values.length);
      isMeasured = true;
      ticket.holder.succeeded(ticket, values[at]);
    }
  }

  failed(report: MessageOf<ToOrigin, 'failed'>): void {
    const ticket = this.#release(report.ticket);
    ticket?.holder.failed(ticket, report);
  }

  returned(ids: readonly number[]): void {
    for (const id of ids) {
      const ticket = this.#release(id);
      ticket?.holder.returned(ticket);
    }
  }

  /** Past `most`, a suspended attempt keeps its room, or every job of a task might start and wait at once. */
  suspend(id: number, isSuspended: boolean, most: number): void {
    const ticket = this.#open.get(id);
    if (!ticket || isSuspended === this.#suspended.has(ticket) || (isSuspended && this.#suspended.size >= most)) return;
    if (isSuspended) this.#suspended.add(ticket);
    else this.#suspended.delete(ticket);
    this.#count(ticket, isSuspended ? -1 : 1);
  }

  nodeDeparted(how: Departure): void {
    for (const ticket of this.all()) {
      if (how === 'drained') this.returned([ticket.id]);
      else if (how === 'suspected' && ticket.holder.outwaitsSuspicion) continue;
      // The node may only be out of touch, so it is told to stop.
      else if (this.withdraw(ticket.id)) ticket.holder.lost(ticket);
    }
  }

  #release(id: number): Ticket | undefined {
    const ticket = this.#open.take(id);
    if (ticket && !(this.#suspended.size > 0 && this.#suspended.delete(ticket))) this.#count(ticket, -1);
    return ticket;
  }

  #countInLane(lane: string, needs: Needs, sign: 1 | -1): void {
    const load = this.#lanes.get(lane) ?? { jobs: 0, needs: new ResourceSum() };
    load.jobs += sign;
    load.needs.add(needs, sign);
    if (load.jobs > 0) this.#lanes.set(lane, load);
    else this.#lanes.delete(lane);
    this.lanedSlots = this.laned.add(needs, sign).amountOf('slots');
  }

  #count({ booking: { isQueued, cost, laned } }: Ticket, sign: 1 | -1): void {
    if (laned) {
      this.#countInLane(laned.lane, laned.needs, sign);
      return;
    }
    this.plainJobs += sign;
    if (isQueued) {
      this.queuedCost += sign * cost;
    } else {
      this.pacedJobs += sign;
      this.pacedCost += sign * cost;
    }
  }
}

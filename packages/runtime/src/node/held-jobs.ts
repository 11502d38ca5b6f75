import { SerialMap } from '@rekindle/core';
import type { NodeJob } from './node-job.js';
import type { Recipient } from './session.js';

/** Jobs by their recipient and ticket, so that no message costs a scan of them all. */
export class HeldJobs {
  readonly #bySession = new Map<Recipient, SerialMap<NodeJob>>();
  /** Jobs come and go in long runs of one recipient. */
  #last: { readonly session: Recipient; readonly tickets: SerialMap<NodeJob> } | undefined;
  #size = 0;

  get size(): number {
    return this.#size;
  }

  add(job: NodeJob): void {
    const { session } = job.task;
    if (!this.#ticketsOf(session)) this.#bySession.set(session, new SerialMap());
    this.#ticketsOf(session)?.add(job.ticket, job);
    this.#size++;
  }

  delete(job: NodeJob): void {
    this.#ticketsOf(job.task.session)?.take(job.ticket);
    this.#size--;
  }

  withTickets(session: Recipient, tickets: readonly number[]): NodeJob[] {
    const held = this.#bySession.get(session);
    return tickets.map((ticket) => held?.get(ticket)).filter((job) => job !== undefined);
  }

  all(): NodeJob[] {
    return [...this.#bySession.values()].flatMap((tickets) => tickets.values());
  }

  countFrom(session: Recipient | undefined): number {
    return (session && this.#bySession.get(session)?.size) ?? 0;
  }

  /** Gives the jobs of a session that has ended. Each still counts until it is deleted. */
  endSession(session: Recipient): NodeJob[] {
    const jobs = this.#bySession.get(session)?.values() ?? [];
    this.#bySession.delete(session);
    this.#last = undefined;
    return jobs;
  }

  #ticketsOf(session: Recipient): SerialMap<NodeJob> | undefined {
    if (this.#last?.session === session) return this.#last.tickets;
    const tickets = this.#bySession.get(session);
    this.#last = tickets && { session, tickets };
    return tickets;
  }
}

import { SerialMap } from '@rekindle/core';
import type { NodeJob } from './node-job.js';
import type { Session } from './session.js';

/** Every job that waits or runs on a node, indexed so that no message costs a scan of them all. */
export class HeldJobs {
  /** By ticket. */
  readonly #bySession = new Map<Session, SerialMap<NodeJob>>();
  readonly #byDurableTask = new Map<string, Set<NodeJob>>();
  #size = 0;

  get size(): number {
    return this.#size;
  }

  add(job: NodeJob): void {
    const { session, id, rules } = job.task;
    let tickets = this.#bySession.get(session);
    if (!tickets) {
      tickets = new SerialMap();
      this.#bySession.set(session, tickets);
    }
    tickets.add(job.ticket, job);
    this.#size++;
    if (rules.term > 0 && !this.#byDurableTask.get(id)?.add(job)) this.#byDurableTask.set(id, new Set([job]));
  }

  delete(job: NodeJob): void {
    const { session, id, rules } = job.task;
    this.#bySession.get(session)?.take(job.ticket);
    this.#size--;
    const siblings = rules.term > 0 ? this.#byDurableTask.get(id) : undefined;
    if (siblings?.delete(job) && siblings.size === 0) this.#byDurableTask.delete(id);
  }

  withTickets(session: Session, tickets: readonly number[]): NodeJob[] {
    const held = this.#bySession.get(session);
    return tickets.flatMap((ticket) => held?.get(ticket) ?? []);
  }

  /** From every owner that it has had. */
  ofDurableTask(taskId: string): NodeJob[] {
    return [...(this.#byDurableTask.get(taskId) ?? [])];
  }

  all(): NodeJob[] {
    return [...this.#bySession.values()].flatMap((tickets) => tickets.values());
  }

  countNotFrom(session: Session | undefined): number {
    return this.#size - ((session && this.#bySession.get(session)?.size) ?? 0);
  }

  /** Gives the jobs of a session that has ended. Each still counts until it is deleted. */
  endSession(session: Session): NodeJob[] {
    const jobs = this.#bySession.get(session)?.values() ?? [];
    this.#bySession.delete(session);
    return jobs;
  }
}

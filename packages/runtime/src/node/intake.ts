import { type JobsMessage, MalformedMessage, type ToNode } from '@rekindle/protocol';
import type { Custody } from './custody.js';
import type { Dispatcher } from './dispatcher.js';
import type { ExecutorPool } from './executor-pool.js';
import type { HeldJobs } from './held-jobs.js';
import { jobsIn } from './node-job.js';
import type { Session } from './session.js';
import { cancelled } from './stop-orders.js';

type JobControl = Pick<Dispatcher, 'accept' | 'handBack' | 'stop'>;
type Executors = Pick<ExecutorPool, 'catalog' | 'forget'>;

/** Carries out what origins tell a node. */
export class Intake {
  readonly #held: HeldJobs;
  readonly #custody: Custody;
  readonly #dispatcher: JobControl;
  readonly #pool: Executors;
  #arrivals = 0;
  #lastSharedKey = 0;

  constructor(held: HeldJobs, custody: Custody, dispatcher: JobControl, pool: Executors) {
    this.#held = held;
    this.#custody = custody;
    this.#dispatcher = dispatcher;
    this.#pool = pool;
  }

  received(session: Session, message: ToNode): void {
    const custody = this.#custody;
    if (message.type === 'jobs') this.#takeJobs(session, message);
    else if (message.type === 'journalled') custody.journalled(session, message.tickets);
    else if (message.type === 'cancel') this.#cancel(session, message.tickets);
    else if (message.type === 'recall') this.#dispatcher.handBack(this.#held.withTickets(session, message.tickets));
    else if (message.type === 'shared')
      session.shared.set(message.task, { key: ++this.#lastSharedKey, value: message.value });
    else if (message.type === 'forget-shared') this.#forgetShared(session, message.task);
    else if (message.type === 'thieves') session.thieves.set(message.kind, new Set(message.nodes));
    else if (message.type === 'answer') session.calls.answer(message.request, message);
    else if (message.type === 'leave-task') custody.leave(session, message.submission);
    else if (message.type === 'take-over') custody.offer(session, message);
    else if (message.type === 'resume') custody.resume(session, message);
  }

  sessionEnded(session: Session, wasReplaced: boolean): void {
    this.#custody.sessionEnded(session, wasReplaced);
    this.#dispatcher.stop(this.#held.endSession(session), cancelled());
    for (const taskId of session.shared.keys()) this.#forgetShared(session, taskId);
  }

  #takeJobs(session: Session, message: JobsMessage): void {
    const { name, term } = message.rules;
    if (!this.#pool.catalog.some((served) => served.name === name))
      throw new MalformedMessage('it names a task that is not served here');
    for (const jobs of jobsIn(session, message, this.#arrivals)) {
      if (term > 0 && !this.#custody.admit(session, jobs)) continue;
      this.#arrivals += jobs.length;
      for (const job of jobs) this.#held.add(job);
      this.#dispatcher.accept(jobs);
    }
  }

  #cancel(session: Session, tickets: readonly number[]): void {
    const jobs = this.#held.withTickets(session, tickets);
    this.#custody.withdrawn(session, tickets, jobs);
    this.#dispatcher.stop(jobs, cancelled());
  }

  #forgetShared(session: Session, taskId: string): void {
    const shared = session.shared.get(taskId);
    session.shared.delete(taskId);
    if (shared) this.#pool.forget(shared);
  }
}

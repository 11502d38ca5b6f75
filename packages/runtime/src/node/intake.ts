import { type JobsMessage, MalformedMessage, type ToNode } from '@rekindle/protocol';
import { RecentMap } from '../support/recent-map.js';
import type { Dispatcher } from './dispatcher.js';
import type { ExecutorPool } from './executor-pool.js';
import type { HeldJobs } from './held-jobs.js';
import { jobsIn } from './node-job.js';
import type { Session } from './session.js';
import { cancelled, interrupted } from './stop-orders.js';

const TERMS_REMEMBERED = 4096;

type JobControl = Pick<Dispatcher, 'accept' | 'handBack' | 'stop'>;
type Executors = Pick<ExecutorPool, 'catalog' | 'forget'>;

/** Carries out what origins tell a node. */
export class Intake {
  readonly #held: HeldJobs;
  readonly #dispatcher: JobControl;
  readonly #pool: Executors;
  /** The latest owner of each durable task that has been seen here. */
  readonly #terms = new RecentMap<string, number>(TERMS_REMEMBERED);
  #arrivals = 0;
  #lastSharedKey = 0;

  constructor(held: HeldJobs, dispatcher: JobControl, pool: Executors) {
    this.#held = held;
    this.#dispatcher = dispatcher;
    this.#pool = pool;
  }

  received(session: Session, message: ToNode): void {
    const held = this.#held;
    if (message.type === 'jobs') this.#takeJobs(session, message);
    else if (message.type === 'cancel') this.#dispatcher.stop(held.withTickets(session, message.tickets), cancelled());
    else if (message.type === 'recall') this.#dispatcher.handBack(held.withTickets(session, message.tickets));
    else if (message.type === 'shared')
      session.shared.set(message.task, { key: ++this.#lastSharedKey, value: message.value });
    else if (message.type === 'forget-shared') this.#forgetShared(session, message.task);
    else if (message.type === 'thieves') session.thieves.set(message.kind, new Set(message.nodes));
    else if (message.type === 'checkpoint-answer') session.checkpointCalls.answer(message.request, message);
  }

  sessionEnded(session: Session): void {
    this.#dispatcher.stop(this.#held.endSession(session), cancelled());
    for (const taskId of session.shared.keys()) this.#forgetShared(session, taskId);
  }

  #takeJobs(session: Session, message: JobsMessage): void {
    const { name, term } = message.rules;
    if (!this.#pool.catalog.some((served) => served.name === name))
      throw new MalformedMessage('it names a task that is not served here');
    if (term > 1 && term > (this.#terms.get(message.task) ?? 0)) {
      // The former owner's jobs would hold their slots until it was given up for dead.
      this.#terms.set(message.task, term);
      const superseded = this.#held.ofDurableTask(message.task).filter(({ task }) => task.rules.term < term);
      this.#dispatcher.stop(superseded, interrupted('Its task has a new owner.'));
    }
    const jobs = jobsIn(session, message, this.#arrivals);
    this.#arrivals += jobs.length;
    for (const job of jobs) this.#held.add(job);
    this.#dispatcher.accept(jobs);
  }

  #forgetShared(session: Session, taskId: string): void {
    const shared = session.shared.get(taskId);
    session.shared.delete(taskId);
    if (shared) this.#pool.forget(shared);
  }
}

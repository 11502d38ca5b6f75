import { GridError } from '@rekindle/core';
import { type JobsMessage, MalformedMessage, type ToNode } from '@rekindle/protocol';
import { RecentMap } from '../support/recent-map.js';
import type { Dispatcher } from './dispatcher.js';
import type { ExecutorPool } from './executor-pool.js';
import type { NodeJob, StopOrder } from './node-job.js';
import type { Session } from './session.js';

const TERMS_REMEMBERED = 4096;

function cancelled(): StopOrder {
  return { cause: 'cancelled', error: new GridError('TASK_CANCELLED', 'This attempt is no longer wanted.') };
}

function holding(session: Session, tickets: readonly number[]): (job: NodeJob) => boolean {
  const meant = new Set(tickets);
  return ({ task, ticket }) => task.session === session && meant.has(ticket);
}

/** Carries out what origins tell a node. */
export class Intake {
  readonly #dispatcher: Dispatcher;
  readonly #pool: ExecutorPool;
  /** The latest owner of each durable task that has been seen here. */
  readonly #terms = new RecentMap<string, number>(TERMS_REMEMBERED);
  #lastSharedKey = 0;

  constructor(dispatcher: Dispatcher, pool: ExecutorPool) {
    this.#dispatcher = dispatcher;
    this.#pool = pool;
  }

  received(session: Session, message: ToNode): void {
    if (message.type === 'jobs') this.#takeJobs(session, message);
    else if (message.type === 'cancel') this.#dispatcher.stop(holding(session, message.tickets), cancelled());
    else if (message.type === 'recall') this.#dispatcher.handBack(holding(session, message.tickets));
    else if (message.type === 'shared')
      session.shared.set(message.task, { key: ++this.#lastSharedKey, value: message.value });
    else if (message.type === 'forget-shared') this.#forgetShared(session, message.task);
    else if (message.type === 'thieves') session.thieves.set(message.kind, new Set(message.nodes));
    else if (message.type === 'checkpoint-answer') session.checkpointCalls.answer(message.request, message);
  }

  sessionEnded(session: Session): void {
    this.#dispatcher.stop(({ task }) => task.session === session, cancelled());
    for (const taskId of session.shared.keys()) this.#forgetShared(session, taskId);
  }

  #takeJobs(session: Session, message: JobsMessage): void {
    const { name, term } = message.rules;
    if (!this.#pool.catalog.some((served) => served.name === name))
      throw new MalformedMessage('it names a task that is not served here');
    if (term > 1 && term > (this.#terms.get(message.task) ?? 0)) {
      // The former owner's jobs would hold their slots until it was given up for dead.
      this.#terms.set(message.task, term);
      const error = new GridError('JOB_INTERRUPTED', 'Its task has a new owner.');
      const isSuperseded = ({ task }: NodeJob): boolean => task.id === message.task && task.rules.term < term;
      this.#dispatcher.stop(isSuperseded, { cause: 'interrupted', error });
    }
    this.#dispatcher.accept(session, message);
  }

  #forgetShared(session: Session, taskId: string): void {
    const shared = session.shared.get(taskId);
    session.shared.delete(taskId);
    if (shared) for (const executor of this.#pool.executors) executor.forget(shared);
  }
}

import { type JobRules, type MessageOf, sealThrown, type ToNode } from '@rekindle/protocol';
import type { AttemptEnding } from '../durable/records.js';
import { ChurningMap } from '../support/churning-map.js';
import { RecentMap } from '../support/recent-map.js';
import { HeldJobs } from './held-jobs.js';
import { KeptTask } from './kept-task.js';
import { type Delivery, NodeJob } from './node-job.js';
import { NOBODY, type Recipient, type Session, type SharedData } from './session.js';
import { cancelled } from './stop-orders.js';

const TERMS_REMEMBERED = 4096;
const RANKS = { failed: 0, returned: 0, underWay: 1, done: 2 } as const;

/** What custody needs of its node. */
export interface CustodyParts {
  /** The jobs that wait or run. */
  readonly held: Pick<HeldJobs, 'add' | 'delete'>;
  cancel(jobs: readonly NodeJob[]): void;
  forget(shared: SharedData): void;
  /** Tells a job's new recipient how it stands. */
  repeat(job: NodeJob, ending: AttemptEnding | undefined, ms: number): void;
}

/**
 * Makes a change of owner restart nothing. The node keeps each attempt of a durable task until the task's journal has
 * its outcome. While the task has no owner its attempts report to nobody, and a new owner then chooses from them.
 */
export class Custody {
  readonly #parts: CustodyParts;
  /** By submission. */
  readonly #tasks = new ChurningMap<string, KeptTask>();
  /** Outlasts the attempts, since a deposed owner's jobs may arrive after its successor has been told that there are none. */
  readonly #terms = new RecentMap<string, number>(TERMS_REMEMBERED);
  /** The attempts that have ended. */
  readonly #ended = new HeldJobs();
  /** Jobs end and are journalled in long runs of one task. */
  #lastTask: KeptTask | undefined;
  #lastOrphanTicket = 0;

  constructor(parts: CustodyParts) {
    this.#parts = parts;
  }

  tasks(): IterableIterator<KeptTask> {
    return this.#tasks.values();
  }

  /** The origins that have yet to journal an outcome, or to answer an offer. */
  awaitedOwners(): string[] {
    const isAwaited = ({ owner, offered }: KeptTask): boolean =>
      offered !== undefined || this.#ended.countFrom(owner) > 0;
    return [...this.#tasks.values()].flatMap((task) => (task.owner && isAwaited(task) ? task.owner.originId : []));
  }

  /* From owners. */

  /** Says whether the jobs, which are of one task, come from its latest owner. */
  admit(session: Session, jobs: readonly NodeJob[]): boolean {
    if (!jobs[0]) return false;
    const { id, rules } = jobs[0].task;
    const { submission = id, term, repeatable } = rules;
    if (!this.#noteTerm(submission, term)) return false;
    let task = this.#tasks.get(submission);
    // An owner sends jobs only once it has taken over all that it wants.
    if (task && (task.owner !== session || task.term !== term)) this.drop(task);
    task = this.#tasks.get(submission) ?? new KeptTask(id, submission, repeatable);
    this.#tasks.set(submission, task);
    task.owner = session;
    task.term = term;
    for (const job of jobs) task.add(job);
    return true;
  }

  journalled(session: Session, tickets: readonly number[]): void {
    this.#release(this.#ended.withTickets(session, tickets));
  }

  /** `underWay` are those of the tickets' jobs that have not ended. */
  withdrawn(session: Session, tickets: readonly number[], underWay: readonly NodeJob[]): void {
    this.#withdraw([...underWay, ...this.#ended.withTickets(session, tickets)]);
  }

  leave(session: Session, submission: string): void {
    const task = this.#tasks.get(submission);
    if (task?.owner === session) this.#orphan(task);
  }

  /** An origin that has opened a new link has given up this one's attempts. Any other has only gone. */
  sessionEnded(session: Session, wasReplaced: boolean): void {
    for (const task of [...this.#tasks.values()].filter(({ owner }) => owner === session)) {
      if (wasReplaced) this.#withdraw(task.attempts().filter((job) => job.task.session === session));
      this.#orphan(task);
    }
    this.#ended.endSession(session);
  }

  offer(session: Session, { submission, term, since }: MessageOf<ToNode, 'take-over'>): void {
    const task = this.#noteTerm(submission, term) ? this.#tasks.get(submission) : undefined;
    if (task) {
      this.#orphan(task);
      this.#release(task.attempts().filter((job) => job.task.rules.term < since && job.ending?.type !== 'done'));
    }
    const jobs = task?.attempts() ?? [];
    if (task && jobs.length > 0) {
      task.owner = session;
      task.term = term;
      task.offered = jobs;
    }
    session.link.send({
      type: 'attempts',
      submission,
      indexes: jobs.map(({ index }) => index),
      numbers: jobs.map((job) => job.task.attempt),
      ranks: jobs.map(({ ending }) => RANKS[ending?.type ?? 'underWay']),
    });
  }

  resume(session: Session, { task: id, rules, positions, ticket }: MessageOf<ToNode, 'resume'>): void {
    const task = this.#tasks.get(rules.submission ?? id);
    const offered = task?.owner === session && task.term === rules.term ? task.offered : undefined;
    if (!task || !offered) return;
    task.offered = undefined;
    const chosen = positions.map((position) => offered[position] as NodeJob);
    const wanted = new Set(chosen);
    this.#move(task, chosen, session, ticket, rules);
    // One that was handed back since the offer is no longer kept.
    for (const job of chosen) this.#parts.repeat(job, task.has(job) ? job.ending : { type: 'returned' }, task.ms);
    this.#release(offered.filter((job) => !wanted.has(job)));
    this.#removeIfEmpty(task);
  }

  /* From the node. */

  ended(job: NodeJob, ending: AttemptEnding, ms?: number): void {
    const task = this.#taskOf(job);
    if (!task) return;
    task.ms = ms ?? task.ms;
    job.ending = ending;
    this.#ended.add(job);
    // An attempt that never started needs no record, unless the journal says that it may have.
    if (ending.type === 'returned' && task.isRepeatable) this.#release([job]);
  }

  /** Nobody will want its attempts. */
  drop(task: KeptTask): void {
    task.offered = undefined;
    this.#release(task.attempts());
    this.#removeIfEmpty(task);
  }

  /** Says whether no later one has been heard of. */
  #noteTerm(submission: string, term: number): boolean {
    const latest = this.#terms.get(submission) ?? 1;
    if (term > latest) this.#terms.set(submission, term);
    return term >= latest;
  }

  #taskOf(job: NodeJob): KeptTask | undefined {
    if (this.#lastTask?.has(job)) return this.#lastTask;
    this.#lastTask = this.#tasks.get(job.task.rules.submission ?? job.task.id);
    return this.#lastTask?.has(job) ? this.#lastTask : undefined;
  }

  /**
   * The owner has given these attempts up, and may die before its journal says so. The next one would then take our
   * silence to mean that they never started, so a job that must not run twice leaves a failure in its place.
   */
  #withdraw(jobs: readonly NodeJob[]): void {
    for (const job of jobs) {
      const task = this.#taskOf(job);
      if (task && !task.isRepeatable && !job.isWaiting) {
        const marker = new NodeJob(
          { ...job.task, session: NOBODY },
          ++this.#lastOrphanTicket,
          job.index,
          undefined,
          job.arrival,
        );
        marker.ending = job.ending ?? {
          type: 'failed',
          cause: 'interrupted',
          error: sealThrown(cancelled().error),
        };
        task.add(marker);
        this.#ended.add(marker);
      }
    }
    this.#release(jobs);
  }

  #orphan(task: KeptTask): void {
    const { owner } = task;
    if (!owner) return;
    const shared = owner.shared.get(task.id);
    owner.shared.delete(task.id);
    if (shared) task.inherited.push(shared);
    task.owner = undefined;
    task.offered = undefined;
    const jobs = task.attempts();
    this.#move(task, jobs, NOBODY, this.#lastOrphanTicket + 1);
    this.#lastOrphanTicket += jobs.length;
    this.#removeIfEmpty(task);
  }

  #move(task: KeptTask, jobs: readonly NodeJob[], session: Recipient, firstTicket: number, rules?: JobRules): void {
    const moved = new Map<Delivery, Delivery>();
    for (const [at, job] of jobs.entries()) {
      const delivery = moved.get(job.task) ?? { ...job.task, session, rules: rules ?? job.task.rules };
      moved.set(job.task, delivery);
      const table = task.has(job) ? (job.ending ? this.#ended : this.#parts.held) : undefined;
      table?.delete(job);
      job.reportTo(delivery, firstTicket + at);
      table?.add(job);
    }
  }

  /** Forgets attempts, and stops those that are under way. */
  #release(jobs: readonly NodeJob[]): void {
    const underWay: NodeJob[] = [];
    for (const job of jobs) {
      const task = this.#taskOf(job);
      if (!task) continue;
      if (job.ending) this.#ended.delete(job);
      else underWay.push(job);
      task.delete(job);
      this.#removeIfEmpty(task);
    }
    if (underWay.length > 0) this.#parts.cancel(underWay);
  }

  /** An offer stands until it is answered, since the owner may choose what has just been handed back. */
  #removeIfEmpty(task: KeptTask): void {
    if (!task.isEmpty || task.offered || this.#tasks.get(task.submission) !== task) return;
    this.#tasks.delete(task.submission);
    this.#lastTask = undefined;
    for (const shared of task.inherited) this.#parts.forget(shared);
  }
}

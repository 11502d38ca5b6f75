import type { JobContext, TaskEvent } from '@rekindle/core';
import type { Ticket } from '@rekindle/runtime';
import type { Cluster } from './cluster.js';
import { hadStoreTrouble } from './excuses.js';
import type { Execution, Owner } from './task-record.js';
import type { SimulatedWorker } from './workers.js';

type AttemptEvent = Extract<TaskEvent, { type: 'job.dispatched' | 'job.finished' | 'job.failed' }>;

/** What decides when a task's job may start again. */
export interface RestartRules {
  readonly isDurable: boolean;
  readonly neverMoves: boolean;
  readonly hasBackups: boolean;
}

interface Dispatch {
  readonly owner: Owner;
  readonly attempt: number;
  readonly nodeName: string;
  hasFailed: boolean;
  /** How often the task had been retried. Each retry numbers attempts from 1 again. */
  readonly retries: number;
}

interface JobLog {
  readonly dispatches: Dispatch[];
  readonly executions: Execution[];
  /** The owners that have accepted a value, and the attempt that gave it. */
  readonly counted: Map<Owner, number>;
  /** The owner that stored its value. */
  journalledBy?: Owner;
}

const termOf = ({ run }: Owner): number => run.rules.term;
const distinct = (items: readonly unknown[]): number => new Set(items).size;

/** Every start of one task's jobs, under all of its owners. It checks that none starts, or counts, once too often. */
export class AttemptLog {
  readonly executions: Execution[] = [];
  readonly owners: Owner[] = [];
  /** An owner has stopped its attempts to end it, by 'REDUCE' or a failure. It may have died before storing that. */
  wasCutShort = false;
  readonly #id: string;
  readonly #rules: RestartRules;
  readonly #cluster: Cluster;
  readonly #jobs = new Map<number, JobLog>();

  constructor(id: string, rules: RestartRules, cluster: Cluster) {
    this.#id = id;
    this.#rules = rules;
    this.#cluster = cluster;
  }

  get term(): number {
    return Math.max(0, ...this.owners.map(termOf));
  }

  runStarted(owner: Owner): void {
    const { run, machine } = owner;
    const { story } = this.#cluster;
    // What an owner gave up without journalling it, the next may take over.
    if (termOf(owner) > this.term) for (const execution of this.executions) execution.isSuperseded = false;
    this.owners.push(owner);
    for (const type of ['job.dispatched', 'job.finished', 'job.failed'] as const) {
      run.outlet.events.on(type, (event) => this.#heard(owner, event as AttemptEvent));
    }
    void Promise.allSettled([run.outlet.result]).then(() => this.#noteIfOver(owner));
    story.note(machine.name, `${this.#id} starts, in term ${termOf(owner)}`);
    if (termOf(owner) > 1) story.count('adoption');
  }

  bodyStarted({ index, attempt }: JobContext, worker: SimulatedWorker): Execution {
    const { story, clock } = this.#cluster;
    const { machine } = worker;
    const { dispatches, executions } = this.#job(index);
    const job = `${this.#id}/${index}`;
    story.note(machine.name, `${job} body starts, attempt ${attempt}`);
    const sent = dispatches.filter((dispatch) => dispatch.attempt === attempt);
    const retries = Math.max(0, ...sent.map((dispatch) => dispatch.retries));
    // An attempt may have been given up while it was on its way.
    const own = sent.findLast(({ nodeName }) => nodeName === machine.name);
    const hasFailed = own?.hasFailed ?? false;
    // A node that a new owner could not reach may still obey the old one.
    const isUnfenced = own && termOf(own.owner) < this.term && machine.mayBeLost;
    const wasted = !hasFailed && !isUnfenced && executions.find((earlier) => !this.#mayRunAgain(earlier, retries));
    if (this.#rules.neverMoves && executions.length >= distinct(dispatches.map((dispatch) => dispatch.retries))) {
      story.violated('started-once', `${job} started twice under 'never'`);
    } else if (executions.filter((one) => one.attempt === attempt).length >= distinct(sent.map(({ owner }) => owner))) {
      story.violated('started-once', `attempt ${attempt} of ${job} had started when it was stolen or handed back`);
    } else if (wasted) {
      story.violated('kept-work', `${job} starts again, with attempt ${wasted.attempt} safe on ${wasted.machine.name}`);
    }
    const facts = { serial: this.executions.length, index, attempt, retries, machine, worker, startedAt: clock.now() };
    const execution = { ...facts, isSuperseded: false, hasFailed, hasValue: false };
    this.executions.push(execution);
    executions.push(execution);
    return execution;
  }

  /** Whether something explains a later start of the job, in the given retry. */
  #mayRunAgain({ index, machine, hasFailed, hasValue, ...earlier }: Execution, retries: number): boolean {
    const { isDurable, hasBackups } = this.#rules;
    const cluster = this.#cluster;
    if (hasFailed || hasBackups) return true;
    // The end of a task stops its attempts, and only those that it had counted are kept for a retry.
    if (retries !== earlier.retries) {
      return [...this.#job(index).counted.keys()].every((by) => by.machine.mayLookDead || by.machine.lostCoordinator);
    }
    if (!isDurable) return false;
    // A node that leaves in good order stores its values, if it can.
    if (hasValue && !machine.mayBeLost) return machine.isGoing && hadStoreTrouble(cluster);
    return machine.mayLookDead;
  }

  #heard(owner: Owner, event: AttemptEvent): void {
    const { story } = this.#cluster;
    const { index, attempt, node } = event;
    const log = this.#job(index);
    const job = `${this.#id}/${index}`;
    const cause = event.type === 'job.failed' ? `, ${event.cause}: ${event.error?.message}` : '';
    story.note(owner.machine.name, `${job} ${event.type}, attempt ${attempt} on ${node.name}${cause}`);
    const execution = log.executions.findLast((one) => one.attempt === attempt && one.machine.name === node.name);
    const isLatest = termOf(owner) === this.term;
    if (event.type === 'job.dispatched') {
      if (execution && log.dispatches.some((earlier) => earlier.owner !== owner)) story.count('takeover');
      this.#dispatched(owner, event);
    } else if (event.type === 'job.finished') {
      if (log.counted.has(owner)) story.violated('counted-once', `${job} was counted twice`);
      else if (isLatest && execution?.isSuperseded)
        story.violated('counted-once', `${job} was counted from a superseded attempt`);
      log.counted.set(owner, attempt);
      queueMicrotask(() => this.#noteIfOver(owner));
    } else {
      const dispatch = log.dispatches.findLast((one) => one.attempt === attempt && one.nodeName === node.name);
      if (dispatch && isLatest) dispatch.hasFailed = true;
      // A rejected attempt never began, so a body with its number belongs to the one that followed it.
      if (execution && isLatest && event.cause !== 'rejected')
        Object.assign(execution, { isSuperseded: true, hasFailed: true });
    }
  }

  #dispatched(owner: Owner, { index, attempt, node }: AttemptEvent): void {
    const { core } = owner.run;
    const log = this.#job(index);
    const dispatch = { owner, attempt, nodeName: node.name, hasFailed: false, retries: core.retries };
    log.dispatches.push(dispatch);
    // A coordinator that loses a delegation is in the first term too, and sends nothing. `bodyStarted` would see it if it did.
    if (log.journalledBy && (log.journalledBy === owner || termOf(log.journalledBy) < termOf(owner))) {
      this.#cluster.story.violated('kept-work', `${this.#id}/${index} was journalled, and is sent to a node again`);
    }
    // The owner lets the node forget a value when the store has it.
    const ticket = core.job(index)?.underWay.current as Ticket | undefined;
    if (!ticket || !this.#rules.isDurable) return;
    const journalled = ticket.journalled.bind(ticket);
    ticket.journalled = () => {
      // A rejected attempt has the same number as the one that follows it.
      if (!dispatch.hasFailed && log.counted.get(owner) === ticket.number) log.journalledBy ??= owner;
      journalled();
    };
  }

  #noteIfOver(owner: Owner): void {
    const { run } = owner;
    if (!run.core.isOver || run.journal?.handedOver) return;
    for (const { counted, dispatches, executions } of this.#jobs.values()) {
      if (counted.size > 0) continue;
      this.wasCutShort = true;
      for (const execution of executions) execution.hasFailed = true;
      // One that is still on its way may begin before the order to stop it arrives.
      for (const dispatch of dispatches) dispatch.hasFailed ||= dispatch.owner === owner;
    }
  }

  #job(index: number): JobLog {
    const log = this.#jobs.get(index) ?? { dispatches: [], executions: [], counted: new Map() };
    this.#jobs.set(index, log);
    return log;
  }
}

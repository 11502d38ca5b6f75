import type { FailoverInput, JobContext, TaskEvent } from '@rekindle/core';
import type { Cluster } from './cluster.js';
import { isExcused } from './excuses.js';
import type { Machine } from './machine.js';
import type { JobPlan, TaskPlan } from './scenario.js';
import type { Execution, Owner, TaskRecord } from './task-record.js';

export interface Checkpoint {
  readonly step: number;
  /** Whether its attempt had already been superseded when it asked to save. */
  readonly isStale: boolean;
}

/** What really happened to one task, seen from outside the grid. It checks the rules that hold at every moment. */
export class Ledger implements TaskRecord {
  readonly plan: TaskPlan;
  readonly executions: Execution[] = [];
  readonly owners: Owner[] = [];
  readonly questions: FailoverInput[] = [];
  wasCancelled = false;
  /** Hears each value that a job's body returns. */
  bodyReturned: ((execution: Execution, value: string) => void) | undefined;
  readonly #cluster: Cluster;
  readonly #counted = new Set<string>();
  readonly #savedSteps = new Map<number, number>();
  /** An owner has brought it to its end, and so clears its checkpoints. */
  #isDecided = false;

  constructor(plan: TaskPlan, cluster: Cluster) {
    this.plan = plan;
    this.#cluster = cluster;
  }

  get #term(): number {
    return Math.max(0, ...this.owners.map(({ run }) => run.rules.term));
  }

  /** Attempt numbers are unique only under a task's first owner, since a later one may not know of the last ones. */
  get #hasOneOwner(): boolean {
    return this.#term <= 1;
  }

  jobPlan(index: number): JobPlan {
    return this.plan.jobs[index] as JobPlan;
  }

  runStarted(owner: Owner): void {
    const { run, machine } = owner;
    this.owners.push(owner);
    for (const type of ['job.dispatched', 'job.finished', 'job.failed', 'job.moved'] as const) {
      run.outlet.events.on(type, (event) => this.#heard(owner, event));
    }
    void Promise.allSettled([run.outlet.result]).then(() => {
      this.#isDecided ||= !run.journal?.handedOver;
    });
    this.#cluster.story.note(machine.name, `${this.plan.id} starts, in term ${run.rules.term}`);
    if (run.rules.term > 1) this.#cluster.story.count('adoption');
  }

  bodyStarted({ index, attempt }: JobContext, machine: Machine): Execution {
    const { story } = this.#cluster;
    const job = `${this.plan.id}/${index}`;
    story.note(machine.name, `${job} body starts, attempt ${attempt}`);
    const earlier = this.executions.filter((execution) => execution.index === index);
    if (earlier.length > 0 && this.plan.shape.policy === 'never') {
      story.violated('started-once', `${job} started twice under 'never'`);
    } else if (this.#hasOneOwner && earlier.some((execution) => execution.attempt === attempt)) {
      story.violated('started-once', `attempt ${attempt} of ${job} had started when it was stolen or handed back`);
    }
    const serial = this.executions.length;
    const execution = {
      serial,
      index,
      attempt,
      machine,
      startedAt: this.#cluster.clock.now(),
      term: this.#term,
      isSuperseded: false,
    };
    this.executions.push(execution);
    return execution;
  }

  #heard(owner: Owner, event: TaskEvent): void {
    const { run } = owner;
    const { story } = this.#cluster;
    if (!('index' in event) || event.type === 'job.progress') return;
    const { index, attempt } = event;
    const job = `${this.plan.id}/${index}`;
    const who = owner.machine.name;
    if (event.type === 'job.moved') {
      story.count(event.stolen ? 'steal' : 'failover');
      return;
    }
    const cause = event.type === 'job.failed' ? `, ${event.cause}: ${event.error?.message}` : '';
    story.note(who, `${job} ${event.type}, attempt ${attempt} on ${event.node.name}${cause}`);
    const execution = this.executions.find(
      (one) =>
        this.#hasOneOwner && one.index === index && one.attempt === attempt && one.machine.name === event.node.name,
    );
    if (event.type === 'job.dispatched') {
      if (run.job(index)?.hadBackup) story.count('backup');
      this.#checkCap(owner);
    } else if (event.type === 'job.finished') {
      const key = `${run.rules.term}/${index}`;
      if (this.#counted.has(key)) story.violated('counted-once', `${job} was counted twice`);
      else if (execution?.isSuperseded) story.violated('counted-once', `${job} was counted from a superseded attempt`);
      this.#counted.add(key);
    } else {
      story.count(`cause ${event.cause}`);
      if (execution) execution.isSuperseded = true;
      if (isExcused(this.#cluster, this, owner, event)) return;
      story.violated('justified-failure', `no fault explains ${event.cause} of ${job} on ${event.node.name}`);
    }
  }

  async save(job: JobContext, execution: Execution, step: number): Promise<void> {
    const { story } = this.#cluster;
    const isStale = execution.isSuperseded;
    await job.saveCheckpoint('step', { step, isStale } satisfies Checkpoint);
    story.note(execution.machine.name, `${job.id} saved step ${step}, attempt ${job.attempt}`);
    if (isStale) story.violated('checkpoint-order', `a superseded attempt of ${job.id} saved a checkpoint`);
    this.#savedSteps.set(job.index, Math.max(step, this.#savedSteps.get(job.index) ?? 0));
  }

  /** Gives the step to resume after. */
  async load(job: JobContext): Promise<number> {
    const { story } = this.#cluster;
    const saved = this.#savedSteps.get(job.index) ?? 0;
    const { step = 0, isStale = false } = (await job.loadCheckpoint<Checkpoint>('step')) ?? {};
    if (step > 0) story.count('resume');
    if (isStale) story.violated('checkpoint-order', `${job.id} loaded what a superseded attempt saved`);
    const mayBeCleared =
      this.wasCancelled || this.#isDecided || this.owners.some(({ run }) => run.core.task.state === 'reducing');
    if (step < saved && !mayBeCleared) {
      story.violated('checkpoint-order', `${job.id} loaded step ${step}, after step ${saved} was saved`);
    }
    return step;
  }

  #checkCap({ run, origin }: Owner): void {
    const {
      id,
      options: { maxConcurrentJobs },
    } = this.plan;
    if (maxConcurrentJobs === undefined) return;
    const tickets = origin.roster.all().flatMap((remote) => remote.tickets.all());
    const placed = tickets.filter((ticket) => run.job(ticket.index)?.underWay.includes(ticket)).length;
    if (placed > maxConcurrentJobs) this.#cluster.story.violated('job-cap', `${id} has ${placed} jobs under way`);
  }
}

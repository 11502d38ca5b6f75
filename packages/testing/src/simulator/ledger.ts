import type { FailoverInput, JobContext } from '@rekindle/core';
import { AttemptLog } from './attempt-log.js';
import { Bystanders } from './bystanders.js';
import type { Cluster } from './cluster.js';
import { isExcused } from './excuses.js';
import type { JobPlan, TaskPlan } from './scenario.js';
import { Stages } from './stages.js';
import type { Execution, Owner, TaskRecord } from './task-record.js';

export interface Checkpoint {
  readonly step: number;
  /** The term of the owner that had already given its attempt up when it asked to save. */
  readonly staleIn: number | undefined;
}

/** What really happened to one task, seen from outside the grid. It checks the rules that hold at every moment. */
export class Ledger implements TaskRecord {
  readonly plan: TaskPlan;
  readonly attempts: AttemptLog;
  readonly stages: Stages;
  readonly questions: FailoverInput[] = [];
  wasCancelled = false;
  wasRetried = false;
  /** How often its troubled method has been called in a coordinator. */
  methodTroubles = 0;
  /** Hears each value that a job's body returns. */
  bodyReturned: ((execution: Execution, value: string) => void) | undefined;
  readonly #cluster: Cluster;
  readonly #bystanders: Bystanders;
  readonly #savedSteps = new Map<number, number>();
  /** An owner has brought it to an end that clears its checkpoints. */
  #isDecided = false;

  constructor(plan: TaskPlan, cluster: Cluster) {
    const { id, shape, options } = plan;
    const hasBackups = options.backupAfter !== undefined;
    this.plan = plan;
    this.#cluster = cluster;
    this.attempts = new AttemptLog(
      id,
      { isDurable: shape.durable, neverMoves: shape.policy === 'never', hasBackups },
      cluster,
    );
    this.#bystanders = new Bystanders(plan, cluster);
    this.stages = new Stages(cluster);
  }

  get executions(): readonly Execution[] {
    return this.attempts.executions;
  }

  get owners(): readonly Owner[] {
    return this.attempts.owners;
  }

  get isMended(): boolean {
    return this.wasRetried && this.plan.isMendedForRetry === true;
  }

  jobPlan(index: number): JobPlan {
    return this.plan.jobs[index] as JobPlan;
  }

  runStarted(owner: Owner): void {
    const { run } = owner;
    const { events, result } = run.outlet;
    const { story } = this.#cluster;
    this.attempts.runStarted(owner);
    this.#bystanders.runStarted(owner);
    events.on('job.moved', ({ stolen }) => story.count(stolen ? 'steal' : 'failover'));
    events.on('job.dispatched', ({ index }) => {
      if (run.job(index)?.hadBackup) story.count('backup');
      // What a new owner takes over may have ended already.
      if (run.core.hasStarted) this.#checkCap(owner);
    });
    events.on('job.failed', (failure) => {
      const { index, cause, node } = failure;
      story.count(`cause ${cause}`);
      // What an owner concludes after it has been replaced comes to nothing.
      if (run.rules.term < this.attempts.term || isExcused(this.#cluster, this, owner, failure)) return;
      const isForNeighbour = (cause === 'crashed' || cause === 'timeout') && !this.jobPlan(index).trouble;
      story.violated(
        isForNeighbour ? 'culprit-pays' : 'justified-failure',
        `no fault explains ${cause} of ${this.plan.id}/${index} on ${node.name}`,
      );
    });
    void Promise.allSettled([result]).then(([{ status }]) => {
      this.#isDecided ||= !run.journal || (status === 'fulfilled' && run.failures.length === 0);
    });
  }

  async save(job: JobContext, execution: Execution, step: number): Promise<void> {
    const { story } = this.#cluster;
    const staleIn = execution.isSuperseded ? this.attempts.term : undefined;
    await job.saveCheckpoint('step', { step, staleIn } satisfies Checkpoint);
    story.note(execution.machine.name, `${job.id} saved step ${step}, attempt ${job.attempt}`);
    if (staleIn === this.attempts.term)
      story.violated('checkpoint-order', `a superseded attempt of ${job.id} saved a checkpoint`);
    this.#savedSteps.set(job.index, Math.max(step, this.#savedSteps.get(job.index) ?? 0));
  }

  /** Gives the step to resume after. */
  async load(job: JobContext): Promise<number> {
    const { story } = this.#cluster;
    const saved = this.#savedSteps.get(job.index) ?? 0;
    const { step = 0, staleIn } = (await job.loadCheckpoint<Checkpoint>('step')) ?? {};
    if (step > 0) story.count('resume');
    if (staleIn === this.attempts.term)
      story.violated('checkpoint-order', `${job.id} loaded what a superseded attempt saved`);
    const mayBeCleared = this.#isDecided || this.owners.some(({ run }) => run.core.task.state === 'reducing');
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

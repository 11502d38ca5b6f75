import type { JobContext } from '@rekindle/core';
import { AttemptLog } from './attempt-log.js';
import type { Cluster } from './cluster.js';
import type { Execution, Owner } from './task-record.js';
import type { SimulatedWorker } from './workers.js';

const RULES = { isDurable: true, neverMoves: false, hasBackups: false };

/** The durable subtasks of one task. Their jobs are held to the same rules as its own. */
export class Stages {
  readonly #cluster: Cluster;
  /** By id, and then by submission, since a subtask that runs afresh keeps its id. */
  readonly #logs = new Map<string, Map<string, AttemptLog>>();
  readonly #refusals = new Map<string, number>();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  /** Only this lets the job's subtasks run afresh. */
  gaveBadValue({ id }: JobContext): void {
    this.#refusals.set(id, (this.#refusals.get(id) ?? 0) + 1);
  }

  runStarted(owner: Owner): void {
    const { story } = this.#cluster;
    const { outlet, journal } = owner.run;
    if (!journal) return;
    const logs = this.#logs.get(outlet.id) ?? new Map<string, AttemptLog>();
    const log = logs.get(journal.submission) ?? new AttemptLog(outlet.id, RULES, this.#cluster);
    this.#logs.set(outlet.id, logs.set(journal.submission, log));
    log.runStarted(owner);
    story.count(logs.size > 1 ? 'stage afresh' : 'stage');
    const jobId = outlet.id.slice(0, outlet.id.lastIndexOf('/'));
    if (logs.size > 1 + (this.#refusals.get(jobId) ?? 0))
      story.violated('kept-work', `${outlet.id} runs afresh, although no value of its parent was refused`);
  }

  /** Once a subtask has run afresh, it is not known which run a body belongs to. */
  bodyStarted(job: JobContext, worker: SimulatedWorker): Execution | undefined {
    const [log, ...later] = this.#logs.get(job.taskId)?.values() ?? [];
    return later.length === 0 ? log?.bodyStarted(job, worker) : undefined;
  }
}

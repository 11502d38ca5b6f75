import type { MessageOf, Sealed } from '@rekindle/protocol';
import type { FromExecutor } from '../ipc/executor-messages.js';
import type { JobReports } from './job-reports.js';
import type { NodeJob, StopOrder } from './node-job.js';

export type Outcomes = Omit<MessageOf<FromExecutor, 'outcomes'>, 'type' | 'batch'>;

type Reports = Pick<JobReports, 'done' | 'failed' | 'stopped'>;

/** A batch's jobs, in the order in which they run. Each is reported once, in that order, unless it is taken back. */
export class BatchJobs {
  readonly #jobs: NodeJob[];
  readonly #reports: Reports;
  #reported = 0;

  constructor(jobs: NodeJob[], reports: Reports) {
    this.#jobs = jobs;
    this.#reports = reports;
  }

  get reported(): number {
    return this.#reported;
  }

  get unreported(): NodeJob[] {
    return this.#jobs.slice(this.#reported);
  }

  /** By default, the last job. */
  unreportedAt(position = this.#jobs.length - 1): NodeJob | undefined {
    return position >= this.#reported ? this.#jobs[position] : undefined;
  }

  /** Removes the unreported jobs from `position` on, and gives them. */
  takeFrom(position: number): NodeJob[] {
    return this.#jobs.splice(Math.max(position, this.#reported));
  }

  /** An outcome may come twice: from the watchdog, and from the main thread. */
  report({ from, values, threw, ms, end }: Outcomes): void {
    const reports = this.#reports;
    const jobs = this.#jobs.slice(from, from + values.length);
    if (!threw && from === this.#reported && jobs.length === values.length && !jobs.some(({ stop }) => stop)) {
      this.#reported += jobs.length;
      reports.done(jobs, values, ms);
      return;
    }
    const errors = threw && new Set(threw);
    const done: NodeJob[] = [];
    const accepted: Sealed[] = [];
    for (let at = this.#reported - from; at < values.length && this.#reported < this.#jobs.length; at++) {
      const job = this.#jobs[this.#reported++] as NodeJob;
      const wasAborted = end !== undefined && end !== 'finished' && at === values.length - 1;
      // A job that a drain would have interrupted may have finished first.
      const mayStand = job.stop?.cause === 'interrupted' && job.stop.isolation === undefined && !wasAborted;
      if (job.stop && !mayStand) reports.stopped(job, job.stop);
      else if (errors?.has(at)) reports.failed(job, 'exception', values[at]);
      else {
        done.push(job);
        accepted.push(values[at]);
      }
    }
    reports.done(done, accepted, ms);
  }

  /** Reports all that are left, without their outcomes. */
  reportStopped(orderFor: (job: NodeJob) => StopOrder): void {
    for (const job of this.unreported) this.#reports.stopped(job, orderFor(job));
    this.#reported = this.#jobs.length;
  }
}

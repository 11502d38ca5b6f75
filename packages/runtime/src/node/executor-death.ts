import { blame, type Evidence, GridError, narrowed, type RemoteError } from '@rekindle/core';
import { type Sealed, sealThrown } from '@rekindle/protocol';
import type { JobReports } from './job-reports.js';
import type { NodeJob } from './node-job.js';

/** How an executor ended under its jobs. */
export interface Death {
  /** The node killed it, so no job is charged with a crash. */
  readonly deliberate: boolean;
  /** Completes "its executor …". */
  readonly how: string;
  readonly cause: RemoteError | undefined;
  /** The jobs that it may have started, and whose outcomes are unknown. */
  readonly jobs: readonly NodeJob[];
  /** How many jobs were still running in it although their origins had been told that they ended. */
  readonly abandoned: number;
  /** The job whose code was running at the end, if that is known. It may be one that had ended. */
  readonly lead: NodeJob | 'ended job' | undefined;
}

/** Applies the rule for blame to each job that an executor took with it. */
export function reportDeath(death: Death, reports: Pick<JobReports, 'failed' | 'stopped'>): void {
  const { deliberate, how, cause, jobs, abandoned, lead } = death;
  const interrupted = (message: string): Sealed => sealThrown(new GridError('JOB_INTERRUPTED', message, { cause }));
  const bystanders = interrupted(
    deliberate ? 'Its executor was killed to stop another job.' : `Its executor ${how}, with other jobs' code in it.`,
  );
  // The likely culprit goes first, so that a task which fails names it.
  const rank = (job: NodeJob): number => (job === lead ? 0 : job.stop ? 1 : 2);
  for (const job of jobs.toSorted((a, b) => rank(a) - rank(b))) {
    const evidence: Evidence = {
      suspects: jobs.length + abandoned,
      isolation: job.task.isolation,
      lead: lead && (job === lead ? 'this' : 'other'),
    };
    const { isCharged, isolation } = blame(evidence);
    if (job.stop) {
      reports.stopped(job, job === lead ? { ...job.stop, isolation } : job.stop);
    } else if (deliberate) {
      reports.failed(job, 'interrupted', bystanders, { isolation: narrowed(evidence) });
    } else if (isCharged) {
      reports.failed(job, 'crashed', new GridError('JOB_CRASHED', `Its executor ${how}.`, { cause }), { isolation });
    } else {
      const error = job === lead ? interrupted(`Its executor ${how}, in code that this job started.`) : bystanders;
      reports.failed(job, 'interrupted', error, { isolation });
    }
  }
}

import { blame, type Evidence, GridError, narrowed, type RemoteError } from '@rekindle/core';
import { type Sealed, sealThrown } from '@rekindle/protocol';
import type { Overrun } from '../ipc/watchdog-messages.js';
import type { MemoryEnd } from '../ipc/worker.js';
import type { JobReports } from './job-reports.js';
import type { NodeJob } from './node-job.js';

/** How an executor ended under its jobs. */
export interface Death {
  /** The node killed it, so no job is charged with a crash. */
  readonly deliberate: boolean;
  /** Completes "its executor …". */
  readonly how: string;
  readonly cause: RemoteError | undefined;
  readonly memory: MemoryEnd | undefined;
  /** The jobs that it may have started, and whose outcomes are unknown. */
  readonly jobs: readonly NodeJob[];
  /** How many jobs were still running in it although their origins had been told that they ended. */
  readonly abandoned: number;
  /** The job whose code was running at the end, if that is known. It may be one that had ended. */
  readonly lead: NodeJob | 'ended job' | undefined;
}

function outOfMemory({ usedMiB, subprocessMiB, declaredMiB }: Overrun): GridError {
  const where = subprocessMiB > 0 ? ` (${subprocessMiB} MiB in subprocesses)` : '';
  const fix = 'Raise resources.memory, or make it grow with the attempt.';
  return new GridError(
    'JOB_OUT_OF_MEMORY',
    `It declared ${declaredMiB} MiB of memory, and was stopped at ${usedMiB} MiB${where}. ${fix}`,
  );
}

/** Applies the rule for blame to each job that an executor took with it. */
export function reportDeath(death: Death, reports: Pick<JobReports, 'failed' | 'stopped'>): void {
  const { deliberate, how, cause, jobs, abandoned, memory } = death;
  const overrun = memory === 'crowded' ? undefined : memory;
  // The memory may be that of other executors, or what an earlier job of the same round left behind.
  const lead = memory === 'crowded' || (overrun && overrun.jobs > jobs.length) ? 'ended job' : death.lead;
  const interrupted = (message: string): Sealed => sealThrown(new GridError('JOB_INTERRUPTED', message, { cause }));
  const company = memory === 'crowded' ? '' : ", with other jobs' code in it";
  const bystanders = interrupted(
    deliberate ? 'Its executor was killed to stop another job.' : `Its executor ${how}${company}.`,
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
      const error = overrun ? outOfMemory(overrun) : new GridError('JOB_CRASHED', `Its executor ${how}.`, { cause });
      reports.failed(job, 'crashed', error, { isolation });
    } else {
      const error = job === lead ? interrupted(`Its executor ${how}, in code that this job started.`) : bystanders;
      reports.failed(job, 'interrupted', error, { isolation });
    }
  }
}

/** Where an error came from, without its message, which may quote a payload. */
export function traceOf(error: Error | undefined): object {
  const frames = error?.stack?.replace(error.message, '').match(/^ +at .*/gm);
  return { errorName: error?.name, errorStack: frames?.join('\n') };
}

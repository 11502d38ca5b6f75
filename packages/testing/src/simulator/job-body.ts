import { type JobContext, JobFailoverError } from '@rekindle/core';
import { ignore } from '@rekindle/runtime';
import type { Cluster } from './cluster.js';
import type { Ledger } from './ledger.js';
import { HOME_ZONE, type TaskPlan } from './scenario.js';
import { runSubtask } from './subtask.js';
import type { Execution } from './task-record.js';
import type { SimulatedWorker } from './workers.js';

export const BAD_VALUE = 'bad';
export const UNWANTED_VALUE = 'unwanted';
const FOR_EVER = 1e9;

export const argOf = ({ id, padding }: TaskPlan, index: number): string => `${id}/${index}`.padEnd(padding);
export const sharedOf = ({ id, shape }: TaskPlan): string | undefined => (shape.shares ? `shared by ${id}` : undefined);
const answerFor = (arg: string, shared: unknown): string => `${arg.trimEnd()}+${shared}`;

/** What the job gives when it is simply called. */
export function serialAnswer(plan: TaskPlan, index: number): string {
  return answerFor(argOf(plan, index), sharedOf(plan));
}

/** A job's body, which does as its plan says. */
export function runJob(
  { story, resources }: Cluster,
  ledger: Ledger,
  worker: SimulatedWorker,
  arg: string,
  job: JobContext,
) {
  const { ms, checkpoints, heedsSignal, awaitsSubtask, isSkipped, troubledAttempts, ...plan } = ledger.jobPlan(
    job.index,
  );
  const trouble = job.attempt <= troubledAttempts && !ledger.isMended ? plan.trouble : undefined;
  const execution: Execution = ledger.attempts.bodyStarted(job, worker);
  const { shape } = ledger.plan;
  const answer = answerFor(shape.broadcasts ? `${arg}/${job.index}` : arg, job.shared);
  if (shape.topology && job.node.attributes.zone !== HOME_ZONE)
    story.violated('topology', `${job.id} runs on ${job.node.name}, which is outside its topology`);
  const { needs = {} } = plan;
  const hold = () => resources.started({ worker, needs, signal: job.signal });
  let release = hold();

  const work = (time: number): Promise<void> =>
    new Promise((resolve, reject) => {
      const timer = worker.process.setTimeout(resolve, time);
      const abort = (): void => {
        if (!heedsSignal) return;
        worker.process.clearTimeout(timer);
        reject(job.signal.reason);
      };
      if (job.signal.aborted) abort();
      else job.signal.onabort = abort;
    });

  /** It begins in a turn of its own, so that no other job is in the middle of a step. */
  const blockThread = (): Promise<void> =>
    new Promise((resolve) => {
      const { batchId } = job as JobContext & { readonly batchId: number };
      story.count('blocking job');
      worker.process.setTimeout(() => worker.block(batchId, plan.blocksFor ?? 0, resolve), 0);
    });

  const finish = (): string | Promise<string> => {
    if (trouble === 'fatal') throw Object.assign(new Error('The job is broken.'), { code: 'FATAL' });
    if (trouble === 'failover') throw new JobFailoverError('Try elsewhere.');
    if (trouble === 'crash') worker.crash(0);
    if (trouble === 'crash' || trouble === 'hang') return work(FOR_EVER).then(() => BAD_VALUE);
    if (trouble === 'bad-value') {
      ledger.stages.gaveBadValue(job);
      return BAD_VALUE;
    }
    execution.hasValue = !job.signal.aborted;
    const value = isSkipped ? UNWANTED_VALUE : `${answer}@${execution.serial}`.padEnd(ledger.plan.padding);
    ledger.bodyReturned?.(execution, value);
    return value;
  };

  if (ms === 0 && trouble !== 'hang' && trouble !== 'block') {
    release();
    return finish();
  }
  return (async () => {
    if (awaitsSubtask) {
      release();
      await runSubtask(job, story, ledger);
      // A job that needs only its one slot takes that back at once, whether or not one is free.
      release = Object.keys(needs).length > 0 && !job.signal.aborted ? hold() : ignore;
    }
    if (checkpoints === 0) await work(ms);
    for (let step = checkpoints && (await ledger.load(job)); step < checkpoints; step++) {
      await work(ms);
      await ledger.save(job, execution, step + 1);
    }
    if (trouble === 'block') await blockThread();
    return finish();
  })().finally(() => release());
}

import { GridError, hasCode } from '@rekindle/core';
import type { ParentAttempt } from '@rekindle/protocol';
import type { Origin } from '../origin/origin.js';
import type { RunPlan } from '../origin/run-plan.js';
import { onAbort } from '../support/abort-listeners.js';
import type { DurableHandle } from './durable-handle.js';
import type { DurableTasks } from './durable-tasks.js';
import { cancelStored } from './ending.js';
import type { TaskIdentityRecord } from './records.js';
import { readTask } from './status.js';
import { StoredTask } from './stored-task.js';

/** The attempt that waits for a durable subtask. */
export interface Parent extends ParentAttempt {
  readonly taskId: string;
  readonly jobId: string;
  /** A durable parent task cancels its subtasks when it ends. */
  readonly isDurable: boolean;
}

/** Aborting with `leave` only stops the wait: a later attempt will join the subtask. */
export type AbortReason = 'cancel' | 'leave';

/** The cause of a subtask's cancellation when only the attempt that waited for it has ended, and not its job. */
const ATTEMPT_ENDED = 'JOB_INTERRUPTED';

export function attemptEnded(): GridError {
  return new GridError(ATTEMPT_ENDED, 'The attempt that waited for it has ended.');
}

/** Whether it was made for an earlier run of the parent's id, or for an attempt whose value was refused. */
function isStale({ parent: made }: TaskIdentityRecord, parent: Parent): boolean {
  return made?.jobId === parent.jobId && (made.submission !== parent.submission || made.round <= parent.lastRefusal);
}

async function discard(origin: Origin, id: string, parent: Parent): Promise<void> {
  await cancelStored(origin, id, new GridError('TASK_CANCELLED', 'It runs afresh.'), (spec) => isStale(spec, parent));
  const stored = new StoredTask(origin, id);
  const [spec, end] = [await stored.readAll(), await stored.readEnd()];
  if (spec && isStale(spec, parent)) await stored.removeWork(true);
  if (end && isStale(end, parent)) await stored.removeEnd();
}

async function startOrJoin(origin: Origin, tasks: DurableTasks, plan: RunPlan, parent: Parent): Promise<DurableHandle> {
  const { id, kind } = plan;
  const reading = await readTask(origin, new StoredTask(origin, id));
  const known = reading?.end ?? reading?.spec;
  if (known && isStale(known, parent)) await discard(origin, id, parent);
  else if (reading?.end?.error !== undefined && reading.end.keepsWork && known?.name === kind.definition.name) {
    (await tasks.retry(id, kind)).release();
  }
  const { taskId, jobId, submission, round } = parent;
  const handle = tasks.submit(plan, { idWasChosen: true, parent: { taskId, jobId, submission, round } });
  await handle.accepted;
  // A parent that ended just now may have looked for this subtask before it was stored.
  if (parent.isDurable && (await new StoredTask(origin, taskId).readEnd())) {
    await cancelStored(
      origin,
      id,
      new GridError('TASK_CANCELLED', `Its parent task "${taskId}" has ended.`),
      (spec) => spec.parent?.taskId === taskId,
    );
  }
  return handle;
}

/** Gives a durable subtask's output. It joins one that runs, takes the output of one that has finished, and retries one that failed. */
export async function runDurableSubtask(
  origin: Origin,
  tasks: DurableTasks,
  plan: RunPlan,
  parent: Parent,
  signal: AbortSignal,
): Promise<unknown> {
  for (;;) {
    const handle = await startOrJoin(origin, tasks, plan, parent);
    const abort = (): void => {
      if ((signal.reason as AbortReason) === 'leave' || parent.isDurable) handle.release();
      else handle.outlet.cancel(attemptEnded());
    };
    const stopListening = onAbort(signal, abort);
    if (signal.aborted) abort();
    try {
      return await handle.result;
    } catch (error) {
      // An earlier attempt at the job was stopped after this one had joined.
      const wasForEarlierAttempt = hasCode(error, 'TASK_CANCELLED') && hasCode((error as Error).cause, ATTEMPT_ENDED);
      if (signal.aborted || !wasForEarlierAttempt) throw error;
    } finally {
      stopListening();
    }
  }
}

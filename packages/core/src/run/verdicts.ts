import { GridError, messageOf } from '../errors.js';
import { failsOverByDefault } from '../grid-task.js';
import { type JobResult, JobResultPolicy, type RemoteError } from '../job-result.js';
import { quoted } from '../settings.js';
import type { Verdict } from './job-events.js';
import type { TaskCode } from './ports.js';

/** Asks the task's `result()` about an attempt. Throws if it throws an error of its own, or gives no valid answer. */
export function verdictOf(
  code: Pick<TaskCode, 'result'>,
  taskName: string,
  result: JobResult,
  received: readonly JobResult[],
  retries: (error: RemoteError) => boolean,
): Verdict {
  let answer: unknown;
  try {
    answer = code.result(result, received);
  } catch (error) {
    const rethrewJobsError = result.error && (error === result.error || (error as Error).cause === result.error);
    if (rethrewJobsError) return 'fail';
    throw error;
  }
  if (answer === 'FAILOVER') return 'failover';
  if (answer === 'SKIP') return 'skip';
  if (answer === 'REDUCE') return 'finish';
  if (answer !== 'WAIT' && answer !== undefined) {
    throw new GridError(
      'INVALID_TASK',
      `result() of task "${taskName}" returned ${JSON.stringify(messageOf(answer))}. ` +
        `Return nothing, or one of ${quoted(Object.keys(JobResultPolicy))}.`,
    );
  }
  if (!result.cause) return 'accept';
  return failsOverByDefault(result) || (answer === undefined && retries(result.error)) ? 'failover' : 'fail';
}

export function notRepeatable(taskName: string, how: string): GridError {
  return new GridError(
    'NOT_REPEATABLE',
    `Task "${taskName}" cannot go on after losing its owner: on replay, ${how}. ` +
      'In a durable task, result, fold and a split of more than `window` jobs must be repeatable: pass times and seeds ' +
      'in the input, and keep state in the accumulator or in fields of plain data. Its finished work is kept for a retry.',
  );
}

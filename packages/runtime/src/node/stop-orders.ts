import { ALONE, GridError } from '@rekindle/core';
import { sealThrown } from '@rekindle/protocol';
import type { ToExecutor } from '../ipc/executor-messages.js';
import type { StopOrder } from './node-job.js';

/* The reasons for which a node stops a job, as the job and its origin read them. */

export function cancelled(): StopOrder {
  return { cause: 'cancelled', error: new GridError('TASK_CANCELLED', 'This attempt is no longer wanted.') };
}

export function interrupted(message: string, isolation?: number): StopOrder {
  return { cause: 'interrupted', error: new GridError('JOB_INTERRUPTED', message), isolation };
}

export function jobTimedOut(ms: number): StopOrder {
  return { cause: 'timeout', error: new GridError('JOB_TIMEOUT', `It ran past its jobTimeout of ${ms} ms.`) };
}

export function setupTimedOut(ms: number): StopOrder {
  const message = `Its task's setup() ran past its setupTimeout of ${ms} ms. Find what it waits for, or raise the limit.`;
  return { cause: 'timeout', error: new GridError('JOB_TIMEOUT', message) };
}

export function heldUpTooLong(ms: number, isolation: number): StopOrder {
  return interrupted(`Its executor's thread was blocked for ${Math.round(ms)} ms, perhaps by another job.`, isolation);
}

export function heldBackByLimit(): StopOrder {
  return interrupted('A limit held it back.');
}

export function needsOwnExecutor(what: string): StopOrder {
  const message = `It tried to change ${what} beside other jobs, so it needs an executor to itself. To avoid that, make the change in setup().`;
  return interrupted(message, ALONE);
}

/** The answer to a call from a job that has been reported. */
export function lateCall(request: number): ToExecutor {
  const message = 'This job has already ended. Await its checkpoints and subtasks before it returns.';
  return { type: 'answer', request, error: sealThrown(new GridError('CHECKPOINT_REFUSED', message)) };
}

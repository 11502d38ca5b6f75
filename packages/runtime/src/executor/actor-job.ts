import { type Clock, isMachine } from '@rekindle/core';
import { type AnyActorLogic, createActor } from 'xstate';
import { stopChildren } from './actor-tree.js';
import type { RunningJob } from './running-job.js';
import { StateCheckpoints } from './state-checkpoints.js';

/** Runs a job that is written as XState logic, and gives its output. */
export async function runActor(
  logic: AnyActorLogic,
  input: { readonly arg: unknown; readonly job: RunningJob },
  clock: Clock,
  checkpointStates: boolean,
): Promise<unknown> {
  const { job } = input;
  const checkpoints = checkpointStates && isMachine(logic) ? new StateCheckpoints(job, clock) : undefined;
  const restoration = await checkpoints?.load();
  if (job.wasAborted) throw job.signal.reason;
  const actor = createActor(logic, { input, clock, ...restoration });
  try {
    return await new Promise((resolve, reject) => {
      job.onAbort(reject);
      actor.subscribe({ error: reject, complete: () => resolve(actor.getSnapshot().output) });
      if (checkpoints) checkpoints.start(actor, reject);
      else actor.start();
    });
  } finally {
    if (actor.getSnapshot().status === 'error') stopChildren(actor);
    else actor.stop();
  }
}

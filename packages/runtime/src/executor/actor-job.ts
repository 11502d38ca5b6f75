import { type Clock, isMachine, type JobInput } from '@rekindle/core';
import { type AnyActorLogic, createActor } from 'xstate';
import { stopChildren } from './actor-tree.js';
import { StateCheckpoints } from './state-checkpoints.js';

/** Runs a job that is written as XState logic, and gives its output. */
export async function runActor(
  logic: AnyActorLogic,
  input: JobInput<unknown>,
  clock: Clock,
  checkpointStates: boolean,
): Promise<unknown> {
  const { signal } = input.job;
  const checkpoints = checkpointStates && isMachine(logic) ? new StateCheckpoints(input.job, clock) : undefined;
  const restoration = await checkpoints?.load();
  signal.throwIfAborted();
  const actor = createActor(logic, { input, clock, ...restoration });
  try {
    return await new Promise((resolve, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason));
      actor.subscribe({ error: reject, complete: () => resolve(actor.getSnapshot().output) });
      if (checkpoints) checkpoints.start(actor, reject);
      else actor.start();
    });
  } finally {
    if (actor.getSnapshot().status === 'error') stopChildren(actor);
    else actor.stop();
  }
}

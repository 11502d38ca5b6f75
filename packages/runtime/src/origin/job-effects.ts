import { type FailedJobResult, type GridNode, type JobFailure, type JobMove, messageOf } from '@rekindle/core';
import { sizeOf } from '@rekindle/protocol';
import type { Job, JobState } from './job.js';
import type { Member } from './member.js';

const REASON_LENGTH = 200;

/** Does what a job's chart has decided by entering `state`. */
export function performJobState(job: Job, state: JobState): void {
  const { run } = job;
  if (run.isOver) return;
  try {
    if (state === 'done') retire(job);
    else if (state === 'pending') run.placer.pending.takeBack(job);
    else if (state === 'awaitingNodes') run.stranded.push(job);
    else if (state === 'rerouted') reroute(job);
    else if (state === 'skipped') drop(job);
    else if (state === 'failed') giveUp(job);
  } catch (error) {
    run.fail(error);
  }
  run.needsReview();
}

export function failureOf(job: Job, error: JobFailure['error']): JobFailure {
  return { index: job.index, arg: job.arg, error, attempts: job.attempts };
}

function retire({ run, index, sealedArg }: Job): void {
  run.jobs.take(index);
  run.feed.argBytes -= sizeOf(sealedArg);
  run.reduceIfComplete();
}

function drop(job: Job, failure?: JobFailure): void {
  job.run.tally.drop(job.index, failure);
  retire(job);
}

function reroute(job: Job): void {
  const { run } = job;
  const member = run.kind.topology.byId.get(job.destination.id) as Member;
  const move = recordMove(job, member.node);
  run.world.log.info(logFields(job, move), move.stolen ? 'job stolen' : 'job failed over');
  run.emit({ type: 'job.moved', ...move, to: member.node });
  if (run.isOver) return;
  // Jobs that were rejected together would come back together, and be rejected again.
  if (job.rejections > 0 && !member.hasIdleSlot) run.placer.pending.hold(job, member);
  else run.placer.dispatch(job, member, 'policy');
}

function giveUp(job: Job): void {
  const { run, error } = job;
  if (error.code === 'FAILOVER_REFUSED') run.world.log.warn(logFields(job, recordMove(job, null)), 'failover refused');
  if (!run.options.partialResults || error.code === 'POLICY_FAILED') throw error;
  run.journal?.gaveUp(job.index, error);
  drop(job, failureOf(job, error));
}

function recordMove(job: Job, to: GridNode | null): JobMove {
  const { run, index, stolen, policyName } = job;
  const { attempt, cause, error, node } = job.failure as FailedJobResult;
  const reason = error && messageOf(error).slice(0, REASON_LENGTH);
  const move = { index, attempt, cause, stolen, reason, policy: policyName, from: node, to, at: run.world.clock.now() };
  run.moves.add(move);
  return move;
}

/** An error's message may quote a payload, so only its name and code are logged. */
function logFields({ run, id, failure }: Job, { attempt, cause, policy, from, to }: JobMove): object {
  return {
    taskId: run.id,
    taskName: run.name,
    jobId: id,
    nodeId: from.id,
    nodeName: from.name,
    attempt,
    cause,
    errorName: failure?.error?.name,
    errorCode: failure?.error?.code,
    policy,
    toNodeId: to?.id,
    toNodeName: to?.name,
  };
}

import {
  type FailedJobResult,
  GridError,
  type GridNode,
  isJobsOwnFailure,
  type JobAttempt,
  type JobResult,
} from '@rekindle/core';
import { type MessageOf, type Sealed, sizeOf, type ToOrigin, unseal, unsealThrown } from '@rekindle/protocol';
import type { Job } from './job.js';
import { type Member, type Placement, withdraw } from './member.js';
import type { Departure } from './roster.js';
import type { Verdict } from './tally.js';
import { endSpan } from './tracing.js';

/* What an origin does with each way in which an attempt can end. */

export function jobsDone(member: Member, { tickets, values, ms }: MessageOf<ToOrigin, 'done'>): void {
  member.stalled = false;
  let measured = false;
  for (let at = 0; at < tickets.length; at++) {
    const placement = member.release(tickets[at] as number);
    if (!placement) continue;
    const { run } = placement.job;
    if (!measured)
      run.kind.cost.observe(ms, values.reduce((sum: number, value) => sum + sizeOf(value), 0) / values.length);
    measured = true;
    try {
      gaveValue(placement, values[at]);
    } catch (error) {
      run.fail(error);
    }
  }
}

export function jobFailedOn(member: Member, message: MessageOf<ToOrigin, 'failed'>): void {
  const placement = member.release(message.ticket);
  if (!placement) return;
  const { job, attempt } = placement;
  const { run } = job;
  member.stalled = false;
  job.isolation = message.isolation ?? job.isolation;
  run.guard(() => {
    // Being refused a checkpoint is no fault of the job's.
    const cause = placement.lostCheckpoints && message.cause === 'exception' ? 'interrupted' : message.cause;
    const failure = { attempt, node: member.node, cause, error: unsealThrown(message.error) };
    const thief = message.thief === undefined ? undefined : nodeOf(job, message.thief);
    placementFailed(placement, failure, thief || message.bystander ? { thief } : undefined);
  });
}

export function jobsReturned(member: Member, tickets: readonly number[]): void {
  member.stalled = true;
  for (const ticket of tickets) {
    const placement = member.release(ticket);
    if (!placement) continue;
    const { job } = placement;
    if (job.run.everyNode) {
      job.run.guard(() => placementFailed(placement, nodeLeft(member.node, placement.attempt)));
      continue;
    }
    placement.span?.end();
    job.run.kind.cost.doubt();
    if (!removeCopy(placement)) job.send({ type: 'RETURN' });
  }
}

export function nodeDeparted(member: Member, how: Departure): void {
  if (how === 'drained') {
    jobsReturned(
      member,
      member.placements.values().map(({ ticket }) => ticket),
    );
    return;
  }
  // A job that must not run twice gains nothing from haste, and its node may yet come back.
  const lost = member.placements.values().filter(({ job }) => how === 'lost' || !job.run.neverMoves);
  const { error } = nodeLeft(member.node, 0);
  for (const { span } of lost) if (span) endSpan(span, 'node-left', error);
  withdraw(lost);
  for (const placement of lost) {
    const { job, attempt } = placement;
    job.run.guard(() => placementFailed(placement, { attempt, node: member.node, cause: 'node-left', error }));
  }
}

export function nodeLeft(node: GridNode, attempt: number): JobAttempt {
  const error = new GridError('NODE_LEFT', `Node "${node.name}" left the grid: it stopped, froze or was cut off.`);
  return { attempt, node, cause: 'node-left', error };
}

/** Asks `result()` about a failure, and tells the job's chart. */
export function attemptFailed(job: Job, failure: JobAttempt): void {
  const { run } = job;
  const result = { ...failure, index: job.index, arg: job.arg };
  noteFailure(job, result);
  const verdict = run.tally.judge(result as JobResult);
  run.journal?.failed(job.index, failure, verdict);
  if (verdict === 'failover') job.send({ type: 'FAILOVER' });
  else job.send({ type: verdict === 'fail' ? 'FAIL' : 'SKIP' });
}

function gaveValue(placement: Placement, sealed: Sealed): void {
  const { job, member, attempt } = placement;
  const { run, index } = job;
  const { node } = member;
  if (job.straggler) endRace(placement);
  job.placement = undefined;
  const value = unseal(sealed);
  const verdict: Verdict = run.tally.judges ? run.tally.judge({ index, arg: job.arg, node, attempt, value }) : 'accept';
  run.journal?.gaveValue(index, node, attempt, sealed, verdict);
  if (placement.span) endSpan(placement.span, verdict === 'failover' ? 'bad-result' : undefined);
  if (verdict === 'failover') {
    noteFailure(job, { index, arg: job.arg, node, attempt, value, cause: 'bad-result' });
    job.send({ type: 'FAILOVER' });
    return;
  }
  run.kind.rest.succeeded(member);
  if (verdict === 'skip') {
    job.send({ type: 'SKIP' });
    return;
  }
  run.accept(index, value, sizeOf(sealed));
  if (run.wants('job.finished')) run.emit({ type: 'job.finished', index, attempt, node });
  job.send({ type: 'ACCEPT' });
}

/** `unjudged` is a steal, or a side effect of batching. Neither is the task's business, so only the policy hears of it. */
function placementFailed(placement: Placement, failure: JobAttempt, unjudged?: { thief: GridNode | undefined }): void {
  const { job } = placement;
  if (placement.span) endSpan(placement.span, failure.cause, failure.error);
  if (removeCopy(placement)) {
    job.recordFailure(failure);
  } else if (unjudged) {
    const { thief } = unjudged;
    if (thief) job.steals++;
    else job.run.emit({ type: 'job.failed', index: job.index, ...failure, error: failure.error });
    job.failure = { ...failure, index: job.index, arg: job.arg, thief };
    job.recordFailure(failure);
    job.rejections = 0;
    job.send({ type: 'FAILOVER' });
  } else {
    attemptFailed(job, failure);
  }
}

function noteFailure(job: Job, result: FailedJobResult): void {
  const { run } = job;
  const { index, attempt, node, cause, error } = result;
  job.failure = result;
  job.recordFailure({ attempt, node, cause, error });
  job.rejections = cause === 'rejected' ? job.rejections + 1 : 0;
  run.emit({ type: 'job.failed', index, attempt, node, cause, error });

  const { members, byId } = run.kind.topology;
  const member = isJobsOwnFailure(result) ? byId.get(node.id) : undefined;
  const ms = member && run.kind.rest.failed(member, members);
  if (!ms) return;
  run.world.log.warn(
    { nodeId: node.id, nodeName: node.name, taskName: run.name, ms },
    'resting a node that keeps failing',
  );
  run.origin.events.emit({ type: 'node.rested', node, taskName: run.name, ms });
}

/** Takes `placement` off its job, and says whether another copy carries on. */
function removeCopy(placement: Placement): boolean {
  const { job } = placement;
  job.placement = job.placement === placement ? job.straggler : job.placement;
  if (job.straggler) job.run.backupCopies--;
  job.straggler = undefined;
  if (job.placement) job.send({ type: 'COPY_LOST' });
  return job.placement !== undefined;
}

function endRace(winner: Placement): void {
  const { placement, straggler } = winner.job;
  const loser = (winner === placement ? straggler : placement) as Placement;
  withdraw([loser]);
  // The backup's attempt number is spent, though it leaves no failure on record.
  if (winner === straggler) winner.job.attempt++;
  removeCopy(loser);
}

/** A thief may have left by the time its steal is reported. */
function nodeOf(job: Job, nodeId: string): GridNode {
  return job.run.origin.roster.get(nodeId)?.node ?? { id: nodeId, name: nodeId, attributes: {} };
}

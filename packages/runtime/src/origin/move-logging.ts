import type { JobAttempt, JobMove, TaskIdentity } from '@rekindle/core';
import type { Logger } from 'pino';

/** Logs a policy's answer. An error's message may quote a payload, so only its name and code are logged. */
export function logMove(log: Logger, task: TaskIdentity, move: JobMove, { error }: JobAttempt): void {
  const { index, attempt, cause, policy, from, to, stolen } = move;
  const facts = {
    taskId: task.id,
    taskName: task.name,
    jobId: `${task.id}/${index}`,
    nodeId: from.id,
    nodeName: from.name,
    attempt,
    cause,
    errorName: error?.name,
    errorCode: error?.code,
    policy,
    toNodeId: to?.id,
    toNodeName: to?.name,
  };
  if (to) log.info(facts, stolen ? 'job stolen' : 'job failed over');
  else log.warn(facts, 'failover refused');
}

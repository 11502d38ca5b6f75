import { type GridError, isJobsOwnFailure, type JobAttempt } from '@rekindle/core';
import type { Cluster, NodeSite } from './cluster.js';
import { type JobPlan, PATIENT_TOPOLOGY_WAIT, type Trouble } from './scenario.js';
import type { Owner, TaskRecord } from './task-record.js';

/* Which failures the workload and the faults justify. Any other is the grid's own. */

/** A node starts timing a job as it sends it to the executor, a little before the body starts. */
const TIMER_LEAD = 2;
/** A block this short may fall between two pings, and so count as a job's own time. */
const UNSEEN_BLOCK = 200;

export function hadStoreTrouble({ story, machines }: Cluster): boolean {
  const hadOutage = 'fault store-outage' in story.counts || 'fault broker-outage' in story.counts;
  return hadOutage || machines.some(({ silentMs }) => silentMs > 0);
}

/** Whether something explains that one attempt failed as it did. */
export function isExcused(
  cluster: Cluster,
  ledger: TaskRecord,
  { machine: owner, run }: Owner,
  { index, attempt, node, cause, error }: JobAttempt & { readonly index: number },
): boolean {
  const { machine, plan } = cluster.nodes.find((site) => site.node.id === node.id) as NodeSite;
  const { trouble, troubledAttempts, checkpoints, subtaskTrouble } = ledger.plan.jobs[index] as JobPlan;
  const has = (...troubles: Trouble[]): boolean => troubles.includes(trouble as Trouble) && attempt <= troubledAttempts;
  const { durable } = ledger.plan.shape;
  switch (cause) {
    case 'exception':
      if (error?.code !== 'SUBTASK') return has('fatal', 'failover');
      if (subtaskTrouble || machine.isGoing || machine.hadBrokenModule || mayBeTakenForCulprit(cluster)) return true;
      // The cancel may reach the subtask before it reaches the owner. A retry must not be charged with that.
      if (
        Reflect.get(error, 'subtaskCode') === 'TASK_CANCELLED' &&
        ledger.plan.cancelAfter !== undefined &&
        run.core.retries === 0
      )
        return true;
      if (machine.lostCoordinator && ledger.plan.shape.policy === 'never') return true;
      return cluster.machines.some((one) => one.lostExecutor) || (!durable && hadNodesOutOfSight(cluster));
    case 'bad-result':
      return has('bad-value');
    case 'crashed':
      return machine.lostExecutor || has('crash');
    case 'timeout': {
      const lead = machine.hadCulprit ? UNSEEN_BLOCK : TIMER_LEAD;
      const due = cluster.clock.now() - (ledger.plan.options.jobTimeout ?? Number.POSITIVE_INFINITY) + lead;
      const ranLong = ledger.executions.some(
        (one) => one.index === index && one.machine === machine && one.startedAt <= due,
      );
      return machine.silentMs > 0 || (ranLong && (has('hang', 'block') || checkpoints > 0));
    }
    case 'rejected':
      return plan.maxWaitingJobs !== undefined || machine.hadBrokenModule;
    case 'interrupted':
      if (error?.code === 'CHECKPOINT_REFUSED' && ledger.plan.options.backupAfter !== undefined) return true;
      if (owner.mayHaveLostSlots && !durable && ledger.plan.shape.policy !== 'never') return true;
      if (owner.mayLookDead && !durable && ledger.plan.options.concurrencyLimit) return true;
      return machine.isGoing || machine.hadCulprit || (ledger.attempts.wasCutShort && ledger.owners.length > 1);
    case 'node-left':
      return machine.mayLookDead || (!durable && owner.mayHaveLeftOrphans(cluster.scenario.timing.orphanTimeout));
  }
}

/** Whether something explains that a task failed, or that one of its jobs failed for good. */
export function isFailureExcused(cluster: Cluster, ledger: TaskRecord, error: GridError): boolean {
  const { plan, owners } = ledger;
  switch (error.code) {
    case 'TASK_CANCELLED':
      return ledger.wasCancelled || (!plan.shape.durable && owners.some(({ machine }) => machine.isGoing));
    case 'TASK_TIMEOUT':
      return plan.options.timeout !== undefined && cluster.clock.now() >= plan.at + plan.options.timeout;
    case 'NO_NODES':
      return (
        !plan.shape.durable &&
        cluster.scenario.timing.topologyWait < PATIENT_TOPOLOGY_WAIT &&
        hadNodesOutOfSight(cluster)
      );
    case 'TASK_FAILED':
      return ((plan.methodTrouble?.times ?? 0) > 1 && !plan.methodTrouble?.blocksFor) || mayBeTakenForCulprit(cluster);
    case 'JOB_FAILED':
      return error.attempts?.at(-1)?.error?.code === 'FATAL';
    case 'FAILOVER_REFUSED':
      return isAllowanceSpent(ledger, error.attempts ?? [], error.jobId);
    default:
      return false;
  }
}

/** A task that is alone in three coordinators as they die is held to have ended them. */
function mayBeTakenForCulprit({ story }: Cluster): boolean {
  return (story.counts['fault coordinator-crash'] ?? 0) >= 3;
}

function hadNodesOutOfSight({ machines }: Cluster): boolean {
  return machines.some(({ isGoing, silentMs }) => isGoing || silentMs > 0);
}

function isAllowanceSpent({ plan, questions }: TaskRecord, attempts: readonly JobAttempt[], jobId?: string): boolean {
  const { policy, maximumFailoverAttempts, maximumNodeLosses } = plan.shape;
  const last = attempts.at(-1);
  if (policy === 'never') return last !== undefined;
  if (last?.cause === 'node-left')
    return attempts.filter(({ cause }) => cause === 'node-left').length > maximumNodeLosses;
  if (!last || !isJobsOwnFailure(last)) return false;
  const ownFailures = attempts.filter(isJobsOwnFailure);
  const hasFailedEverywhere = questions.some(
    ({ jobResult, topology }) =>
      `${plan.id}/${jobResult.index}` === jobId &&
      topology.every(({ id }) => ownFailures.some(({ node }) => node.id === id)),
  );
  return ownFailures.length > maximumFailoverAttempts || (policy !== 'backoff' && hasFailedEverywhere);
}

import type { JobReport, MoveKind, NodeDeparture, TaskCondition, TaskReport } from 'rekindle';

export const CONDITIONS: Readonly<Record<TaskCondition, string>> = {
  waiting: 'waiting',
  running: 'running',
  done: 'done',
  'done-with-failures': 'done with failures',
  failed: 'failed',
  cancelled: 'cancelled',
  lost: 'lost',
};

/** The conditions that need someone's attention. */
export const FAILING: readonly TaskCondition[] = ['failed', 'done-with-failures', 'lost'];

export function conditionText(task: Pick<TaskReport, 'condition' | 'state' | 'silentSince'>): string {
  if (task.silentSince !== undefined) return 'origin silent';
  return task.state === 'reducing' ? 'computing its output' : CONDITIONS[task.condition];
}

/** In the order of a job's life. */
export const JOB_STATES: Readonly<Record<string, string>> = {
  pending: 'not started',
  oversized: 'too large for any node',
  dispatched: 'on a node',
  racing: 'on two nodes',
  awaitingNodes: 'needing a node',
  outgrown: 'now too large for any node',
  failingOver: 'failing over',
  checkingAnswer: 'checking answer',
  backingOff: 'backing off',
  rerouted: 'moving',
  done: 'done',
  skipped: 'skipped',
  failed: 'failed',
  cancelled: 'cancelled',
};

export const ACTIVITIES: Readonly<Record<JobReport['state'], string>> = {
  running: 'running',
  queued: 'waiting for a slot',
  setup: 'waiting for setup()',
  subtasks: 'waiting for subtasks',
};

/** A label, and what happened to the attempt. */
export const MOVE_KINDS: Readonly<Record<MoveKind, readonly [label: string, happened: string]>> = {
  exception: ['threw', 'the job threw'],
  'bad-result': ['bad result', 'result() refused its value'],
  crashed: ['crashed', 'the job ended its executor'],
  timeout: ['timed out', 'the job ran past its timeout'],
  'node-left': ['node left', 'the node left the grid'],
  rejected: ['rejected', 'the node turned the job away'],
  interrupted: ['interrupted', 'the job was interrupted'],
  stolen: ['stolen', 'an idle node stole it'],
};

export function departureText({ how, wasDraining, reason }: NodeDeparture): string {
  if (reason !== undefined) return 'failed';
  return how === 'lost' && wasDraining ? 'lost while draining' : how;
}

import type { JobReport, MoveKind, NodeDeparture, TaskCondition, TaskOwner, TaskReport } from 'rekindle';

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

const OPEN_STATES: Readonly<Record<string, string>> = {
  waitingForNodes: 'waiting for a node',
  reducing: 'computing its output',
};

/** For a state of the task's chart. */
export function stateText(state: string, failedJobs: number): string {
  return state === 'done' && failedJobs > 0 ? CONDITIONS['done-with-failures'] : (OPEN_STATES[state] ?? state);
}

export function conditionText(task: Pick<TaskReport, 'condition' | 'state' | 'silentSince'>): string {
  if (task.silentSince !== undefined) return 'origin silent';
  return task.state === 'reducing' ? stateText(task.state, 0) : CONDITIONS[task.condition];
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
  unfinished: 'unfinished',
  done: 'done',
  skipped: 'skipped',
  failed: 'failed',
  cancelled: 'cancelled',
};

export const ACTIVITIES: Readonly<Record<JobReport['state'], string>> = {
  running: 'running',
  queued: 'waiting on its node',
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

const TAKEOVERS: Readonly<Record<TaskOwner['after'], string>> = {
  submission: 'was its first owner',
  release: 'took it over from an owner that stopped',
  loss: 'took it over from an owner that was lost',
  retry: 'took it for a retry',
};

export const ownerText = ({ name, after }: TaskOwner): string => `${name} ${TAKEOVERS[after]}.`;

export function departureText({ how, wasDraining, reason }: NodeDeparture): string {
  if (reason !== undefined) return 'failed';
  return how === 'lost' && wasDraining ? 'lost while draining' : how;
}

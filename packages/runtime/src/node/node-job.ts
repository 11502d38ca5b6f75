import { Needs, type TaskIdentity, type WaitingJob } from '@rekindle/core';
import type { JobsMessage, Sealed } from '@rekindle/protocol';
import type { AttemptEnding } from '../durable/records.js';
import type { JobGroup } from '../ipc/executor-messages.js';
import { type ExecutorKind, executorKindFor } from './executor-kind.js';
import type { Recipient, Session, SharedData } from './session.js';

/** What one task's jobs in one message have in common. */
export interface Delivery
  extends TaskIdentity,
    Omit<JobsMessage, 'type' | 'tasks' | 'sizes' | 'ticket' | 'needs' | 'indexes' | 'args'> {
  readonly session: Recipient;
  readonly shared: SharedData | undefined;
  readonly needs: Needs | undefined;
  readonly executorKind: ExecutorKind;
  /** Jobs of one lane start in order. It is empty for those that need one slot of an ordinary executor. */
  readonly lane: string;
}

/** Why a job must not go on. A `cancelled` job's origin wants to hear no more of it. */
export interface StopOrder {
  readonly cause: 'cancelled' | 'timeout' | 'interrupted';
  readonly error: Error;
  /** Set if the job's next attempt needs an isolation. */
  readonly isolation?: number;
}

/** The batch that a job was sent to an executor in. */
export interface JobRunner {
  stop(job: NodeJob, order: StopOrder): void;
  /** `undefined` for a job that waits behind another of its batch. */
  activityOf(job: NodeJob): { readonly state: 'running' | 'setup' | 'subtasks'; readonly since: number } | undefined;
}

/** One attempt at a job, on the node that holds it. */
export class NodeJob implements WaitingJob {
  /** These two change when a durable task changes owner. */
  task: Delivery;
  ticket: number;
  readonly index: number;
  readonly arg: Sealed;
  readonly arrival: number;
  /** Written by the collision SPI. */
  priority: number;
  /** Written by the waiting list. */
  isWaiting = false;
  /** Written by the batch, as is `stop`. */
  runner: JobRunner | undefined = undefined;
  stop: StopOrder | undefined = undefined;
  /** Written by the reports. Each sends a message again that the job's next recipient would need too. */
  repeats: Set<() => void> | undefined = undefined;
  /** Written by the reports. The origins that may have let it start under a limit. */
  askedOrigins: string[] | undefined = undefined;
  /** Written by the reports. Its origin has refused it a checkpoint. */
  wasRefused = false;
  /** Written by its durable task, while that keeps it. */
  keptAt = -1;
  /** Written by custody. */
  ending: AttemptEnding | undefined = undefined;

  constructor(task: Delivery, ticket: number, index: number, arg: Sealed, arrival: number) {
    this.task = task;
    this.ticket = ticket;
    this.index = index;
    this.arg = arg;
    this.arrival = arrival;
    this.priority = task.rules.priority;
  }

  get steals(): number {
    return this.task.steals;
  }

  get stealable(): boolean {
    return this.task.rules.stealable && !this.task.ahead;
  }

  reportTo(task: Delivery, ticket: number): void {
    this.task = task;
    this.ticket = ticket;
  }
}

/** The jobs of each task in a message. */
export function jobsIn(session: Session, message: JobsMessage, firstArrival: number): NodeJob[][] {
  const { tasks, sizes, rules, ticket, ahead, isolation, attempt, steals, rejections, trace, indexes, args } = message;
  const { name } = rules;
  const needs = Needs.of(message.needs);
  const executorKind = executorKindFor(name, needs, isolation);
  // A subtask's job must not queue behind one that waits for what its parent holds.
  const lane = needs ? `${needs.size} ${rules.depth} ${executorKind.key}` : executorKind.key;
  let at = 0;
  return tasks.map((id, position) => {
    const shared = session.shared.get(id);
    const task = {
      id,
      name,
      session,
      shared,
      rules,
      ahead,
      isolation,
      attempt,
      steals,
      rejections,
      trace,
      needs,
      executorKind,
      lane,
    };
    const jobs = new Array<NodeJob>(Math.min(sizes[position] ?? 0, indexes.length - at));
    for (let next = 0; next < jobs.length; next++, at++) {
      jobs[next] = new NodeJob(task, ticket + at, indexes[at] as number, args[at], firstArrival + at);
    }
    return jobs;
  });
}

export const needsOf = ({ task }: NodeJob): Needs => task.needs ?? Needs.ONE_SLOT;

const areAlike = (a: Delivery, b: Delivery): boolean =>
  a.rules === b.rules && a.attempt === b.attempt && a.shared === b.shared && a.trace === b.trace;

/** Jobs in the form that an executor is sent. */
export function groupsOf(jobs: readonly NodeJob[]): JobGroup[] {
  const groups: JobGroup[] = [];
  for (let from = 0, to = 0; from < jobs.length; from = to) {
    const first = (jobs[from] as NodeJob).task;
    const [taskIds, sizes]: [string[], number[]] = [[], []];
    for (let task: Delivery | undefined = first; task && areAlike(task, first); task = jobs[to]?.task) {
      const start = to;
      while (jobs[to]?.task === task) to++;
      taskIds.push(task.id);
      sizes.push(to - start);
    }
    const [indexes, args] = [new Array<number>(to - from), new Array<Sealed>(to - from)];
    for (let at = from; at < to; at++) {
      indexes[at - from] = (jobs[at] as NodeJob).index;
      args[at - from] = (jobs[at] as NodeJob).arg;
    }
    const { attempt, shared, trace, rules } = first;
    const { checkpointStates, limits } = rules;
    groups.push({ taskIds, sizes, attempt, sharedKey: shared?.key, checkpointStates, limits, trace, indexes, args });
  }
  return groups;
}

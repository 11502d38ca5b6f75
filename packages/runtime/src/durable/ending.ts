import { GridError, type TaskProgress, taskCancelled } from '@rekindle/core';
import { encodeRecord, sealThrown, sizeOf } from '@rekindle/protocol';
import type { Peer } from '../peer/peer.js';
import { mapPaced } from '../support/waiting.js';
import type { EndRecord, JournalRecord, SpecRecord, StatusRecord, SubtaskRecord } from './records.js';
import { StoredTask, type TaskStorage } from './stored-task.js';
import { KEPT_LANE, TaskQueue } from './task-queue.js';

/* Ending a durable task. Any process can: it runs none of the task's code. */

export const NO_PROGRESS: TaskProgress = { created: 0, completed: 0, dropped: 0, moves: 0, total: undefined };

const LARGEST_ANNOUNCED_END = 8192;

export interface TaskServices extends TaskStorage {
  readonly peer: Pick<Peer, 'world' | 'notify'>;
}

export function endRecordOf(
  { name, version, inputPrint, parent, submittedAt }: SpecRecord,
  rest: Omit<EndRecord, 'name' | 'version' | 'inputPrint'>,
): EndRecord {
  return { name, version, inputPrint, parent, submittedAt, ...rest };
}

/** The subtasks that a journal names, from its last snapshot on. */
export function subtasksIn(history: readonly JournalRecord[]): SubtaskRecord[] {
  const since = Math.max(
    0,
    history.findLastIndex(({ type }) => type === 'snapshot'),
  );
  return history.slice(since).flatMap((record) => ('subtasks' in record && record.subtasks) || []);
}

/** Such an end goes along with word of it, which saves each handle reading it. */
export function isSmallEnd({ output, error, failures }: EndRecord): boolean {
  return sizeOf(output) + sizeOf(error) + sizeOf(failures) <= LARGEST_ANNOUNCED_END;
}

/** Tells the task's handles. */
export function announceEnd(peer: TaskServices['peer'], id: string, end: EndRecord): void {
  const record = isSmallEnd(end) ? encodeRecord(end) : undefined;
  peer.notify(peer.world.subjects.task(id), { type: 'task-changed', id, end: record });
}

/** Ends a task that this process does not own, unless it has ended. Gives the end that stands. */
export async function endFromOutside(
  services: TaskServices,
  stored: StoredTask,
  spec: SpecRecord,
  status: StatusRecord | undefined,
  error: GridError,
): Promise<EndRecord | undefined> {
  const { progress = NO_PROGRESS, retries = 0, failures, subtasks } = status ?? {};
  const proposed = endRecordOf(spec, {
    error: sealThrown(error),
    failures,
    progress,
    retries,
    subtasks,
    keepsWork: true,
    endedAt: services.world.clock.now(),
  });
  const end = await stored.writeEnd(proposed);
  if (end !== proposed) return end;
  const { peer } = services;
  const { subjects } = peer.world;
  for (const subject of [subjects.task(stored.id), subjects.origins, subjects.nodes]) {
    peer.notify(subject, { type: 'task-changed', id: stored.id });
  }
  const history = await new StoredTask(services, stored.id).journal.read();
  await cancelSubtasks(services, stored.id, subtasksIn(history.map(({ record }) => record)));
  await keepWork(services, stored, end);
  return end;
}

/** Cancels a stored task, if `isMeant`. Gives the end that stands, or `undefined` if there is no such task. */
export async function cancelStored(
  services: TaskServices,
  id: string,
  reason: unknown,
  isMeant: (spec: SpecRecord) => boolean = () => true,
): Promise<EndRecord | undefined> {
  const stored = new StoredTask(services, id);
  // In this order, since the end is written before the spec is removed.
  const [spec, status] = await Promise.all([stored.readSpec(), stored.readStatus()]);
  const end = await stored.readEnd();
  if (end || !spec || status?.state === 'ended' || !isMeant(spec)) return end;
  return endFromOutside(services, stored, spec, status, taskCancelled(spec.name, reason));
}

export async function cancelSubtasks(
  services: TaskServices,
  id: string,
  subtasks: readonly SubtaskRecord[],
): Promise<void> {
  if (subtasks.length === 0) return;
  const reason = new GridError('TASK_CANCELLED', `Its parent task "${id}" has ended.`);
  const ids = [...new Set(subtasks.map((subtask) => subtask.id))];
  // One that was only joined, under an id that another task had chosen, is not ours to cancel.
  await mapPaced(ids, (subtask) => cancelStored(services, subtask, reason, ({ parent }) => parent?.taskId === id));
}

/** Lines the task's work up for removal when its end expires. */
export async function keepWork({ store }: TaskStorage, stored: StoredTask, end: EndRecord): Promise<void> {
  const { retries = 0, progress, subtasks = [] } = end;
  const status = await stored.readStatus();
  if (status && (status.retries > retries || status.state === 'ended')) return;
  await new TaskQueue(store).add(KEPT_LANE, { id: stored.id, retries });
  await stored.writeStatus({ term: 0, ...status, retries, state: 'ended', progress, subtasks, failures: undefined });
}

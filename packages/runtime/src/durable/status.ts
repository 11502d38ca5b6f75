import {
  GridError,
  hasCode,
  type JobFailure,
  type NodeReport,
  type SubtaskStatus,
  type TaskState,
  type TaskStatus,
  taskTimedOut,
} from '@rekindle/core';
import { type OpenState, type Sealed, unseal, unsealThrown } from '@rekindle/protocol';
import { explainUnserved } from '../placement/topology.js';
import { mapPaced } from '../support/waiting.js';
import { endFromOutside, NO_PROGRESS, type TaskServices } from './ending.js';
import type { EndRecord, SpecRecord, StatusRecord, SubtaskRecord } from './records.js';
import { StoredTask } from './stored-task.js';
import { isServedBy, versionOf } from './task-queue.js';

/** A live owner ends its task at the deadline, and gets this long to do so before a reader does. */
export const DEADLINE_GRACE = 500;

/** What the store says of a task that it knows. */
export type TaskReading = { readonly id: string; readonly status: StatusRecord | undefined } & (
  | { readonly end: EndRecord; readonly spec: SpecRecord | undefined }
  | { readonly end?: undefined; readonly spec: SpecRecord; readonly msLeft: number }
);

export type LiveNodes = readonly { readonly report: NodeReport }[];

export function unknownTask(id: string): GridError {
  const fix = 'Check the id and the grid name. A result is kept only for the retention period.';
  return new GridError('UNKNOWN_TASK', `No durable task has the id "${id}". ${fix}`);
}

/** How much of the task's `timeout` has passed. It is counted by the store's clock, so that no machine's own matters. */
export async function elapsedOf(
  { store }: Pick<TaskServices, 'store'>,
  spec: SpecRecord,
  status: StatusRecord | undefined,
): Promise<number> {
  return spec.options.timeout === undefined ? 0 : (await store.now()) - (status?.retriedAt ?? spec.submittedAt);
}

/** Reads a task, and ends it if it is past its deadline, since it may have no owner to do that. */
export async function readTask(services: TaskServices, stored: StoredTask): Promise<TaskReading | undefined> {
  const { id } = stored;
  // In this order, since the end is written before the spec is removed.
  const [spec, status] = await Promise.all([stored.readSpec(), stored.readStatus()]);
  const end = await stored.readEnd();
  if (end) return { id, spec, status, end };
  if (!spec) return undefined;
  if (status?.state === 'ended') return (await stored.hasExpired(status)) ? undefined : readTask(services, stored);
  const { timeout = Number.POSITIVE_INFINITY } = spec.options;
  const msLeft = timeout - (await elapsedOf(services, spec, status));
  if (msLeft > -DEADLINE_GRACE) return { id, spec, status, msLeft };
  const stands = await endFromOutside(services, stored, spec, status, taskTimedOut(spec.name, timeout));
  return stands ? { id, spec, status, end: stands } : readTask(services, stored);
}

export function isServed(spec: SpecRecord, status: StatusRecord | undefined, live: LiveNodes): boolean {
  const wanted = { name: spec.name, version: versionOf(spec, status) };
  return live.some(({ report }) => report.tasks.some((served) => isServedBy(wanted, served)));
}

/** The owner that wrote `state` may be gone, and then only a node can carry the task on. */
export function openStateOf(state: StatusRecord['state'] | undefined, served: boolean): OpenState {
  if (!served && state !== 'reducing') return 'waitingForNodes';
  return state === undefined || state === 'ended' ? 'starting' : state;
}

export function errorOf(end: EndRecord | undefined): GridError | undefined {
  return end?.error === undefined ? undefined : (unsealThrown(end.error) as GridError);
}

export function failuresOf(sealed: Sealed): JobFailure[] {
  return (unseal(sealed) as JobFailure[] | undefined) ?? [];
}

function stateOf(reading: TaskReading, live: LiveNodes): TaskState {
  if (!reading.end) return openStateOf(reading.status?.state, isServed(reading.spec, reading.status, live));
  const error = errorOf(reading.end);
  if (!error) return 'done';
  return hasCode(error, 'TASK_CANCELLED') ? 'cancelled' : 'failed';
}

export function waitsFor(reading: TaskReading, live: LiveNodes): string | undefined {
  if (reading.end) return undefined;
  const { spec, status } = reading;
  const state = stateOf(reading, live);
  if (state === 'running' || state === 'reducing') return undefined;
  if (!isServed(spec, status, live)) {
    const choice = versionOf(spec, status);
    const version = choice === 'any' || choice.version === undefined ? '' : ` at version "${choice.version}"`;
    return `A node that serves task "${spec.name}"${version}. ${explainUnserved(spec, live)}`;
  }
  if (status?.waitsFor) return `A node that may run it. ${status.waitsFor}`;
  const custom = Object.entries(spec.spis ?? {}).filter(([, { builtIn }]) => !builtIn);
  const needs = custom.map(([option, { name }]) => `the ${option} "${name}"`).join(' and ');
  return `A node with room for another task${needs && `, and with ${needs} in its config module`}.`;
}

export function summaryOf(reading: TaskReading, live: LiveNodes): SubtaskStatus {
  const { id, end, spec, status } = reading;
  const { name } = end ?? (spec as SpecRecord);
  return { id, name, state: stateOf(reading, live), progress: (end ?? status)?.progress ?? NO_PROGRESS };
}

export async function statusOf(services: TaskServices, reading: TaskReading, live: LiveNodes): Promise<TaskStatus> {
  const { end, status } = reading;
  const summarise = async ({ id }: SubtaskRecord): Promise<SubtaskStatus[]> => {
    const subtask = await readTask(services, new StoredTask(services, id));
    return subtask ? [summaryOf(subtask, live)] : [];
  };
  return {
    ...summaryOf(reading, live),
    output: unseal(end?.output),
    error: errorOf(end),
    failures: failuresOf((end ?? status)?.failures),
    subtasks: (await mapPaced((end ?? status)?.subtasks ?? [], summarise)).flat(),
    waitsFor: waitsFor(reading, live),
  };
}

import { deflateSync, inflateSync } from 'node:zlib';
import type { NodeDeparture, TaskReport } from '@rekindle/core';
import {
  decodeRecord,
  encodeRecord,
  nodeDeparture,
  STORE_FORMAT_VERSION,
  type TaskLog,
  taskReport,
} from '@rekindle/protocol';
import * as v from 'valibot';

/** With the length of a log, this keeps all logs together well within the history's size. */
const LARGEST_ENTRY_BYTES = 15 * 1024;
const LARGEST_RECORD_BYTES = 16 * 2 ** 20;
/** Clocks that seem closer than this count as equal, since a message's delay looks the same as a difference. */
const CLOCK_TOLERANCE = 2000;

export const NODE_LOGS = ['lost-nodes', 'stopped-nodes'] as const;
export type HistoryLog = TaskLog | (typeof NODE_LOGS)[number];

/** What one entry of the history holds. `at` is when it was made, by the clock that all its times are in. */
export interface HistoryRecord {
  readonly at: number;
  readonly tasks: readonly TaskReport[];
  readonly departures: readonly NodeDeparture[];
}

const historyRecord = v.object({ at: v.number(), tasks: v.array(taskReport), departures: v.array(nodeDeparture) });

export function pack(record: HistoryRecord): Uint8Array {
  return Buffer.concat([Uint8Array.of(STORE_FORMAT_VERSION), deflateSync(encodeRecord(record))]);
}

/** `undefined` for an entry that this release cannot read, which must not hide the others. */
export function unpack(entry: Uint8Array): HistoryRecord | undefined {
  try {
    const bytes = inflateSync(entry.subarray(1), { maxOutputLength: LARGEST_RECORD_BYTES });
    return v.parse(historyRecord, decodeRecord(bytes, entry[0] as number));
  } catch {
    return undefined;
  }
}

const firstHalf = <TItem>(items: readonly TItem[]): TItem[] => items.slice(0, Math.ceil(items.length / 2));

/** Gives up moves first, then failed jobs, then groups of them. The counts stay exact. */
function shortened(task: TaskReport): TaskReport | undefined {
  const { moves, failures } = task;
  if (moves.length > 0) return { ...task, moves: moves.slice(Math.ceil(moves.length / 2)) };
  if (failures.some(({ jobs }) => jobs.length > 1)) {
    return { ...task, failures: failures.map((group) => ({ ...group, jobs: firstHalf(group.jobs) })) };
  }
  return failures.length > 0 ? { ...task, failures: failures.slice(0, failures.length >> 1) } : undefined;
}

/** Packs tasks, in order, into as many entries as they need. */
export function packTasks(at: number, tasks: readonly TaskReport[]): Uint8Array[] {
  const [first] = tasks;
  if (!first) return [];
  const entry = pack({ at, tasks, departures: [] });
  if (entry.length <= LARGEST_ENTRY_BYTES) return [entry];
  const front = firstHalf(tasks);
  if (tasks.length > 1) return [...packTasks(at, front), ...packTasks(at, tasks.slice(front.length))];
  const shorter = shortened(first);
  return shorter ? packTasks(at, [shorter]) : [];
}

/** The report with `ms` added to its times. */
export function shiftedTask(task: TaskReport, ms: number): TaskReport {
  if (Math.abs(ms) < CLOCK_TOLERANCE) return task;
  const { startedAt, endedAt, moves } = task;
  return {
    ...task,
    // A durable task's start was timed by its submitter, and not by its owner.
    startedAt: task.durable ? startedAt : startedAt + ms,
    endedAt: endedAt === undefined ? undefined : endedAt + ms,
    moves: moves.map((move) => ({ ...move, at: move.at + ms })),
  };
}

export function shifted(record: HistoryRecord, ms: number): HistoryRecord {
  if (Math.abs(ms) < CLOCK_TOLERANCE) return record;
  return {
    at: record.at + ms,
    tasks: record.tasks.map((task) => shiftedTask(task, ms)),
    departures: record.departures.map((departure) => ({ ...departure, at: departure.at + ms })),
  };
}

/** What became of a running task whose origin was last heard from at `at`. */
export function asLost(task: TaskReport, at: number): TaskReport {
  const { done = 0, skipped = 0, failed = 0 } = task.jobStates;
  const cancelled = (task.progress.total ?? task.progress.created) - done - skipped - failed;
  const message =
    `The process that ran it (${task.origin?.name}) ended or was cut off. The counts are the last that it gave. ` +
    'Submit the task again, or mark it with @GridTaskDurable() so that it outlives that process.';
  return {
    ...task,
    state: 'lost',
    condition: 'lost',
    waitsFor: undefined,
    endedAt: at,
    jobStates: { done, skipped, failed, cancelled },
    error: { name: 'GridError', code: 'ORIGIN_LOST', message, frames: [], cause: undefined },
  };
}

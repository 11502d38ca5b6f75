import {
  DURATION_BOUNDS,
  type ErrorReport,
  FAILURE_CAUSES,
  type NodeDeparture,
  type NodeReport,
  TASK_CONDITIONS,
  type TaskMetrics,
  type TaskProgress,
  type TaskReport,
} from '@rekindle/core';
import * as v from 'valibot';
import { amount, amounts, count, gridNode, peerId, sealed } from './fields.js';

export const servedTask = v.object({ name: v.string(), version: v.optional(v.string()) });

export const nodeReport = v.object({
  ...gridNode.entries,
  draining: v.boolean(),
  tasks: v.array(servedTask),
  slots: count,
  running: amount,
  resources: amounts,
  resourcesInUse: amounts,
  onlyWaiting: v.array(v.string()),
  waiting: count,
  finished: count,
  failed: count,
  startedAt: v.number(),
  release: v.string(),
}) satisfies v.GenericSchema<NodeReport>;

export const WAYS_TO_LEAVE = ['drained', 'stopped'] as const;

export const nodeDeparture: v.GenericSchema<NodeDeparture> = v.object({
  node: gridNode,
  how: v.picklist([...WAYS_TO_LEAVE, 'lost']),
  at: v.number(),
  wasDraining: v.optional(v.boolean()),
  reason: v.optional(v.string()),
});

export const progress: v.GenericSchema<TaskProgress> = v.object({
  created: count,
  completed: count,
  dropped: count,
  moves: count,
  total: v.undefinedable(count),
});

const errorFields = {
  name: v.string(),
  code: v.undefinedable(v.string()),
  message: v.string(),
  frames: v.array(v.string()),
  cause: v.undefinedable(v.lazy((): v.GenericSchema<ErrorReport> => errorReport)),
};
const errorReport: v.GenericSchema<ErrorReport> = v.object(errorFields);

const attemptFields = { attempt: count, cause: v.picklist(FAILURE_CAUSES), reason: v.undefinedable(v.string()) };
const moveCounts = v.record(v.picklist([...FAILURE_CAUSES, 'stolen']), count);

export const taskReport: v.GenericSchema<TaskReport> = v.object({
  id: v.string(),
  run: v.string(),
  name: v.string(),
  durable: v.boolean(),
  state: v.string(),
  condition: v.picklist(TASK_CONDITIONS),
  waitsFor: v.optional(v.string()),
  origin: v.undefinedable(v.object({ id: peerId, name: v.string() })),
  lineage: v.optional(
    v.object({
      parent: v.undefinedable(v.string()),
      retries: count,
      owners: v.array(
        v.object({ name: v.string(), at: v.number(), after: v.picklist(['submission', 'release', 'loss', 'retry']) }),
      ),
    }),
  ),
  policy: v.string(),
  startedAt: v.number(),
  endedAt: v.undefinedable(v.number()),
  progress,
  jobStates: v.record(v.string(), count),
  moves: v.array(
    v.object({
      ...attemptFields,
      index: count,
      stolen: v.boolean(),
      policy: v.string(),
      from: gridNode,
      to: v.nullable(gridNode),
      at: v.number(),
    }),
  ),
  moveCounts,
  error: v.undefinedable(v.object({ ...errorFields, code: v.string() })),
  failures: v.array(
    v.object({
      count,
      error: v.undefinedable(errorReport),
      jobs: v.array(
        v.object({
          index: count,
          attempts: v.array(v.object({ ...attemptFields, node: gridNode })),
          wasRefused: v.boolean(),
        }),
      ),
    }),
  ),
});

/** A `JobReport` as its node gives it, which cannot read the progress. */
export const heldJob = v.object({
  index: count,
  attempt: count,
  state: v.picklist(['running', 'queued', 'setup', 'subtasks']),
  age: v.undefinedable(v.number()),
  progress: v.undefinedable(v.object({ age: v.number(), data: sealed })),
});
export type HeldJob = v.InferOutput<typeof heldJob>;

export const taskMetrics: v.GenericSchema<TaskMetrics> = v.object({
  name: v.string(),
  runningTasks: count,
  waitingTasks: count,
  oldestWaiting: v.number(),
  unstartedJobs: count,
  moves: moveCounts,
  jobDurations: v.object({ buckets: v.pipe(v.array(count), v.length(DURATION_BOUNDS.length + 1)), sum: v.number() }),
});

/** Each has its own bound, so that no flood of successes can push out a failure. */
export const TASK_LOGS = ['failed', 'notable', 'quiet'] as const;
export type TaskLog = (typeof TASK_LOGS)[number];

/** Nodes keep it unread. */
export const historyEntry = v.custom<Uint8Array>((value) => value instanceof Uint8Array);

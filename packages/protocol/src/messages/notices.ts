import { FAILURE_CAUSES, type NodeReport, type TaskProgress, type TaskReport } from '@rekindle/core';
import * as v from 'valibot';
import { byType, count, gridNode, peerId } from './fields.js';

const nodeReport: v.GenericSchema<NodeReport> = v.object({
  ...gridNode.entries,
  draining: v.boolean(),
  tasks: v.array(v.object({ name: v.string(), version: v.optional(v.string()) })),
  slots: count,
  running: count,
  waiting: count,
  finished: count,
  failed: count,
  startedAt: v.number(),
  release: v.string(),
});

const progress: v.GenericSchema<TaskProgress> = v.object({
  created: count,
  completed: count,
  dropped: count,
  moves: count,
  total: v.undefinedable(count),
});

const taskReport: v.GenericSchema<TaskReport> = v.object({
  id: v.string(),
  name: v.string(),
  durable: v.boolean(),
  state: v.string(),
  policy: v.string(),
  startedAt: v.number(),
  endedAt: v.undefinedable(v.number()),
  progress,
  jobStates: v.record(v.string(), count),
  moves: v.array(
    v.object({
      index: count,
      attempt: count,
      cause: v.picklist(FAILURE_CAUSES),
      stolen: v.boolean(),
      reason: v.undefinedable(v.string()),
      policy: v.string(),
      from: gridNode,
      to: v.nullable(gridNode),
      at: v.number(),
    }),
  ),
  error: v.undefinedable(v.object({ code: v.string(), message: v.string() })),
});

/** Messages that stand alone. Any of them may be lost, so each is repeated or has a fallback. */
export const noticeSchema = byType([
  /** A peer to itself, to tell its own outage from another's silence. */
  v.object({ type: v.literal('echo'), sentAt: v.number() }),
  /** From a node that is too far behind with what it is sent to answer heartbeats. */
  v.object({ type: v.literal('alive') }),

  /** An origin's heartbeat. Every node answers with `announce`. */
  v.object({ type: v.literal('discover') }),
  v.object({
    type: v.literal('announce'),
    node: nodeReport,
    steals: v.boolean(),
    /** Only in an answer to `discover`: how things stand with the origin that asked. */
    session: v.optional(v.object({ openEpoch: count, closedEpoch: count, foreignJobs: count })),
  }),
  /** Any origin not in `unsettled` has every outcome, so its other jobs here never started. */
  v.object({ type: v.literal('node-bye'), unsettled: v.array(peerId) }),
  v.object({ type: v.literal('origin-bye') }),

  v.object({ type: v.literal('surplus'), node: gridNode }),
  v.object({ type: v.literal('steal'), count }),
  v.object({ type: v.literal('granted'), count }),

  /** The heartbeat of the sender's durable tasks. */
  v.object({ type: v.literal('owning'), ids: v.array(v.string()) }),
  v.object({ type: v.literal('unowned'), id: v.string() }),
  v.object({ type: v.literal('task-progress'), id: v.string(), progress }),
  v.object({ type: v.literal('task-ended'), id: v.string() }),

  /** Asks for all tasks, or for one with all of its moves. */
  v.object({ type: v.literal('query-tasks'), request: count, id: v.optional(v.string()) }),
  v.object({ type: v.literal('task-reports'), request: count, reports: v.array(taskReport) }),
  /** Finished tasks, for nodes to remember after their origin has gone. */
  v.object({ type: v.literal('history'), reports: v.array(taskReport) }),
  v.object({ type: v.literal('cancel-task'), id: v.string() }),
  v.object({ type: v.literal('drain') }),
]);
export type Notice = v.InferOutput<typeof noticeSchema>;

import type { NodeReport } from '@rekindle/core';
import * as v from 'valibot';
import { amounts, byType, count, gridNode, peerId } from './fields.js';
import {
  heldJob,
  historyEntry,
  nodeReport,
  progress,
  servedTask,
  TASK_LOGS,
  taskMetrics,
  taskReport,
  WAYS_TO_LEAVE,
} from './reports.js';

const maybeText = v.optional(v.string());
const record = v.custom<Uint8Array>((bytes) => bytes instanceof Uint8Array);

const OPEN_STATES = ['starting', 'running', 'waitingForNodes', 'reducing'] as const;
export type OpenState = (typeof OPEN_STATES)[number];

/** A peer to itself, to tell its own outage from another's silence. */
const echo = v.object({ type: v.literal('echo'), sentAt: v.number() });
/** An origin's heartbeat. Every node answers with `announce`. */
const discover = v.object({ type: v.literal('discover') });
const session = v.object({
  openEpoch: count,
  closedEpoch: count,
  foreignJobs: count,
  foreignNeeds: v.optional(amounts),
});
const announce = v.object({
  type: v.literal('announce'),
  node: nodeReport as v.GenericSchema<NodeReport>,
  steals: v.boolean(),
  /** Only in an answer to `discover`: how things stand with the origin that asked. */
  session: v.optional(session),
});

/** The keys of what is sent at every heartbeat. */
export const HEARTBEAT_SHAPES = [echo, discover, announce, session, nodeReport, servedTask].map(({ entries }) =>
  Object.keys(entries),
);

/** Messages that stand alone. Any of them may be lost, so each is repeated or has a fallback. */
export const noticeSchema = byType([
  echo,
  /** From a node that is too far behind with what it is sent to answer heartbeats. */
  v.object({ type: v.literal('alive') }),

  discover,
  announce,
  /** Any origin not in `unsettled` has every outcome, so its other jobs here never started. */
  v.object({ type: v.literal('node-bye'), unsettled: v.array(peerId), how: v.picklist(WAYS_TO_LEAVE) }),
  v.object({ type: v.literal('origin-bye') }),

  /** Between origins: the key's ledger has news. */
  v.object({ type: v.literal('limit-changed'), key: v.string() }),
  /** To every node: how many attempts have permits of this key from `origin`, for any task or for this one. */
  v.object({
    type: v.literal('count-attempts'),
    key: v.string(),
    holder: v.string(),
    origin: peerId,
    task: v.optional(v.string()),
    isNeeded: v.boolean(),
  }),
  v.object({ type: v.literal('attempts-counted'), key: v.string(), holder: v.string(), count }),

  v.object({ type: v.literal('surplus'), node: gridNode }),
  /** `count` is in slots. A job with needs must also fit in what the thief has `free`. */
  v.object({ type: v.literal('steal'), count, free: amounts }),
  v.object({ type: v.literal('granted'), count }),

  /** The heartbeat of a peer that answers for the owner of some durable tasks. */
  v.object({ type: v.literal('hosting') }),
  /** That host's tasks have no owner now. */
  v.object({ type: v.literal('host-left'), host: peerId }),
  /** A durable task has joined the queue. */
  v.object({ type: v.literal('queued') }),
  /** To one node: detached tasks of one lane of the queue, which are not stored yet. `drafts` is a record. */
  v.object({ type: v.literal('drafts'), id: v.string(), lane: v.string(), count, drafts: record }),
  /** It will never run those after the first `taken`. */
  v.object({ type: v.literal('drafts-declined'), id: v.string(), taken: count }),
  /** Those that it took have ended or been filed. `news` is a record. */
  v.object({ type: v.literal('drafts-settled'), news: record }),
  /** To handles of a durable task: how its owner says that it stands. */
  v.object({
    type: v.literal('task-progress'),
    id: v.string(),
    retries: count,
    state: v.picklist(OPEN_STATES),
    progress,
  }),
  /** The store has news of a durable task: a new owner, or its end, which may come along as a stored record. */
  v.object({
    type: v.literal('task-changed'),
    id: v.string(),
    end: v.optional(record),
  }),

  /* An operator's questions. Everyone who is asked answers, under the same `request`. */

  /** To origins: a list of tasks, or with `id` the runs of one in full. `now` is by the clock that their times are in. */
  v.object({ type: v.literal('query-tasks'), request: count, id: maybeText, state: maybeText, name: maybeText }),
  v.object({ type: v.literal('task-reports'), request: count, now: v.number(), reports: v.array(taskReport) }),
  /** To origins. One that stops sends its last figures unasked, with `request` 0. */
  v.object({ type: v.literal('query-metrics'), request: count }),
  v.object({ type: v.literal('metrics'), request: count, metrics: v.array(taskMetrics) }),
  /** To a node: whose heartbeats it has heard lately. One that has only just started cannot say. */
  v.object({ type: v.literal('query-origins'), request: count }),
  v.object({ type: v.literal('origins'), request: count, origins: v.optional(v.array(peerId)) }),
  /** To nodes: the attempts of a task that have run longest there. With `origin`, only those that it sent. */
  v.object({ type: v.literal('query-jobs'), request: count, id: v.string(), origin: v.optional(peerId), most: count }),
  v.object({ type: v.literal('job-reports'), request: count, jobs: v.array(heldJob) }),
  /** To a node: the history that it has been sent since its entry `after`, and how many ms ago each entry came. */
  v.object({ type: v.literal('query-history'), request: count, after: count }),
  v.object({
    type: v.literal('history-entries'),
    request: count,
    last: count,
    entries: v.array(v.object({ entry: historyEntry, age: v.number() })),
  }),
  /** Finished tasks, for nodes to remember where there is no JetStream. */
  v.object({ type: v.literal('history'), log: v.picklist(TASK_LOGS), entry: historyEntry }),
  v.object({ type: v.literal('cancel-task'), id: v.string() }),
  v.object({ type: v.literal('drain') }),
]);
export type Notice = v.InferOutput<typeof noticeSchema>;

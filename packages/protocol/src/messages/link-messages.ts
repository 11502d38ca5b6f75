import * as v from 'valibot';
import { amounts, byType, count, counts, peerId, sealed, sealedColumn } from './fields.js';

/** How a node must treat a task's jobs. */
const jobRules = v.object({
  /** Names the task class within its origin, for `thieves`. */
  kind: count,
  name: v.string(),
  jobTimeout: v.optional(v.number()),
  setupTimeout: v.optional(v.number()),
  priority: v.number(),
  stealable: v.boolean(),
  /** Whether a job may start again after it is interrupted. */
  repeatable: v.boolean(),
  checkpointStates: v.boolean(),
  /** Set if each job must ask its origin before it starts. */
  limits: v.optional(v.object({ hasRate: v.boolean(), concurrencyKey: v.optional(v.string()) })),
  /** The concurrency limits of which a job, or a job that waits for this task, has a permit. */
  heldKeys: v.optional(v.array(v.string())),
  /** How many tasks this one is nested in. */
  depth: count,
  /** How many owners a durable task has had. 0 for an ordinary one. */
  term: count,
  /** Tells a durable task from an earlier one that had the same id. Left out if it is the id itself. */
  submission: v.optional(v.string()),
});
export type JobRules = v.InferOutput<typeof jobRules>;

/** Every dispatch of a job has a ticket that is unique on its link. The tickets here count up from `ticket`. */
const jobs = v.object({
  type: v.literal('jobs'),
  /** The jobs are of these tasks in turn, `sizes` of each. */
  tasks: v.array(v.string()),
  sizes: counts,
  rules: jobRules,
  ticket: count,
  /** `ahead` jobs only hide latency, so the node hands them back if they have to wait. */
  ahead: v.boolean(),
  /** The latest `isolation` that a node reported for these jobs, or 0. */
  isolation: count,
  attempt: count,
  steals: count,
  /** How many times in a row nodes have rejected each of them. */
  rejections: count,
  trace: v.optional(v.record(v.string(), v.string())),
  /** What each of them holds, unless that is one slot. */
  needs: v.optional(amounts),
  indexes: counts,
  args: sealedColumn,
});
export type JobsMessage = v.InferOutput<typeof jobs>;

/** To a `checkpoint`, a `subtask` or a `may-start`. */
const answer = v.object({ type: v.literal('answer'), request: count, value: sealed, error: sealed });

const durableTask = { task: v.string(), submission: v.string() };

export const toNodeBatch = v.array(
  byType([
    jobs,
    v.object({ type: v.literal('shared'), task: v.string(), value: sealed }),
    v.object({ type: v.literal('forget-shared'), task: v.string() }),
    v.object({ type: v.literal('cancel'), tickets: counts }),
    /** Hand these back if they have not started. */
    v.object({ type: v.literal('recall'), tickets: counts }),
    /** The nodes that may steal jobs of this kind. */
    v.object({ type: v.literal('thieves'), kind: count, nodes: v.array(peerId) }),
    answer,
    /** The journal has these attempts' outcomes, so the node need keep them no longer. */
    v.object({ type: v.literal('journalled'), tickets: counts }),
    /** The sender no longer owns this durable task. Its attempts go on, for the next owner. */
    v.object({ type: v.literal('leave-task'), ...durableTask }),
    /** A new owner asks for the task's attempts. Of those from before term `since`, it wants only values. */
    v.object({ type: v.literal('take-over'), ...durableTask, term: count, since: count }),
    /** Of the `attempts` offered, those at `positions` go on, under tickets from `ticket`. The rest are unwanted. */
    v.object({ type: v.literal('resume'), task: v.string(), rules: jobRules, positions: counts, ticket: count }),
    /** Opens a link, which ends the jobs of any older one. */
    v.object({ type: v.literal('hello') }),
  ]),
);
export type ToNode = v.InferOutput<typeof toNodeBatch>[number];

/** The values of the tickets that count up from `ticket`. `ms` is what one of these jobs took, on average. */
const done = v.object({ type: v.literal('done'), ticket: count, values: sealedColumn, ms: v.number() });

const failed = v.object({
  type: v.literal('failed'),
  ticket: count,
  cause: v.picklist(['exception', 'crashed', 'timeout', 'rejected', 'interrupted']),
  error: sealed,
  /** From now on, the most jobs that may be in its executor. The origin only passes it back. */
  isolation: v.optional(count),
  /** It was interrupted for what may be another job's fault, which is nothing for `result()` to judge. */
  bystander: v.optional(v.boolean()),
  thief: v.optional(peerId),
});

/** The job has given up its slot to wait for a subtask, or has taken it again. */
const suspended = v.object({ type: v.literal('suspended'), ticket: count, isSuspended: v.boolean() });

const checkpoint = v.object({
  type: v.literal('checkpoint'),
  action: v.picklist(['save', 'load']),
  key: v.string(),
  value: sealed,
  request: count,
  ticket: count,
});

/** Both ends know these lists of keys, so an object that has them in this order is sent without them. */
export const COMMON_SHAPES = [jobs, jobRules, answer, done, failed, suspended, checkpoint].map(({ entries }) =>
  Object.keys(entries),
);

export const toOriginBatch = v.array(
  byType([
    done,
    failed,
    /** These never started, and never will. */
    v.object({ type: v.literal('returned'), tickets: counts, draining: v.boolean() }),
    /** The answer to `take-over`. An attempt's rank is 2 with a value, 1 while under way, and else 0. */
    v.object({ type: v.literal('attempts'), submission: v.string(), indexes: counts, numbers: counts, ranks: counts }),
    suspended,
    /** The job is about to start or join a durable subtask. The answer is a `ParentAttempt`. */
    v.object({ type: v.literal('subtask'), request: count, ticket: count, id: v.string(), name: v.string() }),
    /** The answer is the ms, from the executor's question, within which it may. `lateMs` is how long the last one took. */
    v.object({ type: v.literal('may-start'), request: count, ticket: count, lateMs: v.number() }),
    /** Only under a rate limit. */
    v.object({ type: v.literal('started'), ticket: count }),
    v.object({ type: v.literal('progress'), ticket: count, data: sealed }),
    checkpoint,
  ]),
);
export type ToOrigin = v.InferOutput<typeof toOriginBatch>[number];

/** What a job asks of its origin. */
export type JobQuestion = MessageOf<ToOrigin, 'checkpoint' | 'subtask' | 'may-start'>;

/** Tells whether a stored subtask was made for this job, and is still wanted. */
export interface ParentAttempt {
  /** Unique to the parent task's run, and the same under all of its owners. */
  readonly submission: string;
  /** Rises with each attempt at the job. */
  readonly round: number;
  /** The last round whose value `result()` refused, or 0. Subtasks made up to then run afresh. */
  readonly lastRefusal: number;
}

export type MessageOf<TUnion extends { type: string }, TType extends TUnion['type']> = Extract<TUnion, { type: TType }>;

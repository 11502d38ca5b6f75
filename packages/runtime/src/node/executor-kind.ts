import { type Needs, NOT_ISOLATED } from '@rekindle/core';

/** Which jobs an executor runs. It keeps its kind for life. */
export interface ExecutorKind {
  readonly key: string;
  /** The most jobs that it may run together, or `NOT_ISOLATED`. */
  readonly isolation: number;
  /** Its jobs take a fraction of a slot. They mostly wait, and a job that computes would hold them all up. */
  readonly isFractional: boolean;
  /** Its jobs declare memory, so it is measured. They are of one task, so that no `setup()` runs beside them. */
  readonly isMetered: boolean;
  readonly meteredTask?: string | undefined;
}

export const ORDINARY: ExecutorKind = { key: '', isolation: NOT_ISOLATED, isFractional: false, isMetered: false };

export function executorKindFor(taskName: string, needs: Needs | undefined, isolation: number): ExecutorKind {
  const isFractional = isolation === NOT_ISOLATED && (needs?.slots ?? 1) < 1;
  const isMetered = Boolean(needs?.memory);
  if (isolation === NOT_ISOLATED && !isFractional && !isMetered) return ORDINARY;
  const meteredTask = isMetered ? taskName : undefined;
  return { key: `${isolation} ${isFractional} ${meteredTask ?? ''}`, isolation, isFractional, isMetered, meteredTask };
}

/** What a node allows for each executor: an idle ordinary one, and the process around a job that declares memory. */
export const EXECUTOR_MIB = 128;
const MOST_OWN_EXECUTORS = 32;

/**
 * Only a job that is alone in its executor can be held to exactly what it declared. This gives how many such jobs a
 * node can run at once, if it can afford an executor for each. Its memory already allows for `size` executors.
 */
export function ownExecutorsFor(
  needs: Needs,
  node: { size: number; slots: number; memory: number },
): number | undefined {
  const atOnce = Math.floor(Math.min(node.slots / needs.slots, node.memory / needs.memory));
  const spare = node.memory - atOnce * needs.memory;
  return atOnce <= MOST_OWN_EXECUTORS && (atOnce - node.size) * EXECUTOR_MIB <= spare ? atOnce : undefined;
}

/** Sums of its multiples are exact. */
const GRAIN = 2 ** -32;

/** How much of its executor's share of the slots a job takes. */
export function weightOf(needs: Needs | undefined): number {
  return needs && needs.slots < 1 ? Math.ceil(needs.slots / GRAIN) * GRAIN : 1;
}

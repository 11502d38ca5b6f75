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
}

export const ORDINARY: ExecutorKind = { key: '', isolation: NOT_ISOLATED, isFractional: false, isMetered: false };

export function executorKindFor(taskName: string, needs: Needs | undefined, isolation: number): ExecutorKind {
  const isFractional = isolation === NOT_ISOLATED && (needs?.slots ?? 1) < 1;
  const isMetered = Boolean(needs?.memory);
  if (isolation === NOT_ISOLATED && !isFractional && !isMetered) return ORDINARY;
  return { key: `${isolation} ${isFractional} ${isMetered ? taskName : ''}`, isolation, isFractional, isMetered };
}

/** Sums of its multiples are exact. */
const GRAIN = 2 ** -32;

/** How much of its executor's share of the slots a job takes. */
export function weightOf(needs: Needs | undefined): number {
  return needs && needs.slots < 1 ? Math.ceil(needs.slots / GRAIN) * GRAIN : 1;
}

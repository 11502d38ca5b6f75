/*
 * The rule for blame among work that shares a process. When the process dies and the culprit is
 * unknown, nobody is charged: the suspects run again in groups of half the size, a process to each
 * group. So a suspect among n is interrupted at most ceil(log2 n) times before it runs alone.
 *
 * A suspect's *isolation* is the size of the largest group that it may run in.
 */

export const NOT_ISOLATED = 0;
export const ALONE = 1;

/** What is known of a process that died, as it concerns one of the suspects in it. */
export interface Evidence {
  /** How many suspects the process held, this one included. */
  readonly suspects: number;
  /** The isolation that this suspect ran under. */
  readonly isolation: number;
  /** Whose code was running at the end, if that is known. It is a lead, and no proof. */
  readonly lead?: 'this' | 'other' | undefined;
}

export interface Blame {
  readonly isCharged: boolean;
  /** For its next attempt. */
  readonly isolation: number;
}

/** A power of two, so that suspects of different deaths fit in the same groups. */
function half(size: number): number {
  return size <= 2 ? ALONE : 2 ** (Math.ceil(Math.log2(size)) - 1);
}

/** The next isolation of a suspect that is not charged. It is always stricter, until it is `ALONE`. */
export function narrowed({ suspects, isolation, lead }: Evidence): number {
  if (lead === 'this') return ALONE;
  return half(isolation === NOT_ISOLATED ? suspects : Math.min(suspects, isolation));
}

/** Charges a suspect only if nothing else can have ended the process. One that runs `ALONE` must get a new process. */
export function blame(evidence: Evidence): Blame {
  const { suspects, isolation, lead } = evidence;
  return { isCharged: isolation === ALONE || (suspects === 1 && lead !== 'other'), isolation: narrowed(evidence) };
}

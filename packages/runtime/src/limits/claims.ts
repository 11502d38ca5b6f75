import { fairShares, weightOf } from './fair-shares.js';
import type { OtherHolder } from './other-holder.js';
import type { PermitPool } from './permit-pool.js';
import { type Claim, isSameLimit, type Limit, type LimitKind, NO_CLAIM } from './records.js';

/** A share grows by steps, so that a holder which dies takes few unused permits with it. */
const GROWTH = 4;
/** Puts a holder that begins to wait just behind the one that has been served least. */
const JUST_BEHIND = 1e-6;

export type PoolState = Pick<
  PermitPool,
  'limit' | 'share' | 'spent' | 'inUse' | 'peak' | 'recentTakes' | 'runs' | 'runsInLine' | 'activeRuns' | 'isWaiting'
>;

export interface Situation {
  readonly id: string;
  readonly kind: LimitKind;
  readonly pool: PoolState;
  /** What it last stored. */
  readonly stored: Claim | undefined;
  readonly others: readonly OtherHolder[];
  readonly isNewTick: boolean;
}

/** What a holder should have of one limit. */
export interface Decision {
  readonly claim: Claim;
  /** For its pool. The claim's share is more if the holder has come back to find that its permits were taken. */
  readonly share: number;
  readonly fairShare: number;
  /** It could have had more, had it asked. */
  readonly mayGrow: boolean;
  /** A different limit, under which another holder is running tasks. */
  readonly contradiction?: Limit | undefined;
}

export function decide({ id, kind, pool, stored = NO_CLAIM, others, isNewTick }: Situation): Decision {
  const { limit, isWaiting, activeRuns, spent, inUse } = pool;
  const rivals = others.flatMap(({ entry, hasLease, wasRenewed }) =>
    hasLease && entry[kind]?.limit ? [{ ...entry[kind], id: entry.id, wasRenewed }] : [],
  );
  const facts = { cooling: [], runs: pool.runs.size, activeRuns, isWaiting };

  const differing = rivals.filter((rival) => !isSameLimit(rival.limit, limit));
  if (differing.length > 0) {
    const contradiction = differing.find(({ wasRenewed, runs }) => wasRenewed && runs > 0)?.limit;
    const claim = { ...facts, share: spent, served: 0 };
    return { claim, share: 0, fairShare: 0, mayGrow: false, contradiction };
  }

  const ahead = rivals.filter((rival) => rival.isWaiting || rival.share > 0).map((rival) => rival.served);
  const served =
    isWaiting && !stored.isWaiting && ahead.length > 0
      ? Math.min(...ahead) + JUST_BEHIND
      : stored.served + (isNewTick ? stored.share / weightOf(stored) : 0);
  const isContested = rivals.some((rival) => rival.isWaiting);
  const wanted = wantedBy(pool, isContested);
  const room = others.reduce((left, other) => left - other.shareOf(kind), limit.jobs);
  const divisible = rivals.reduce((sum, rival) => sum + rival.share, room);
  const fairShare = fairShares(divisible, [...rivals, { ...facts, id, share: wanted, served }]).get(id) as number;
  const share = Math.max(0, Math.min(room, Math.max(inUse, Math.min(wanted, fairShare))));
  const claim = { ...facts, limit, share: Math.max(share, spent), served };
  return { claim, share, fairShare, mayGrow: share < Math.min(room, fairShare) };
}

/** A holder that does not wait keeps what it may soon use again, unless another is waiting for that. */
function wantedBy(pool: PoolState, isContested: boolean): number {
  const { share, inUse, runsInLine } = pool;
  if (pool.isWaiting) return inUse + runsInLine > share ? Math.max(inUse + runsInLine, GROWTH * share) : share;
  if (!isContested) return Math.min(share, inUse + pool.recentTakes);
  return Math.min(share, pool.runs.size > 0 ? pool.peak : inUse);
}

import type { Claim } from './records.js';

const TICKS_TO_KEEP = 6;

export type Bid = Pick<Claim, 'share' | 'activeRuns' | 'isWaiting' | 'served'> & { readonly id: string };

export function weightOf({ activeRuns }: Pick<Claim, 'activeRuns'>): number {
  return Math.max(1, activeRuns);
}

function demandOf({ isWaiting, share }: Bid): number {
  return isWaiting ? Number.POSITIVE_INFINITY : share;
}

/**
 * Divides permits among holders so that each run gets as many. What one does not need goes to the others. Permits that
 * do not divide evenly go to those who have been served least, and so pass from holder to holder.
 */
export function fairShares(permits: number, bids: readonly Bid[]): Map<string, number> {
  const shares = new Map<string, number>();
  const wanting = bids.toSorted((one, other) => demandOf(other) / weightOf(other) - demandOf(one) / weightOf(one) || 0);
  let left = Math.max(0, permits);
  let weights = bids.reduce((sum, bid) => sum + weightOf(bid), 0);
  for (let bid = wanting.at(-1); bid && demandOf(bid) * weights <= left * weightOf(bid); bid = wanting.at(-1)) {
    wanting.pop();
    shares.set(bid.id, bid.share);
    left -= bid.share;
    weights -= weightOf(bid);
  }
  const evenPartOf = (bid: Bid): number => Math.floor((left * weightOf(bid)) / weights);
  const remainder = wanting.reduce((rest, bid) => rest - evenPartOf(bid), left);
  // Each change of hands costs writes, so where a holder has permits anyway, it keeps an odd one for a while.
  const rankOf = (bid: Bid): number =>
    bid.served - (evenPartOf(bid) > 0 && bid.share > evenPartOf(bid) ? TICKS_TO_KEEP / weightOf(bid) : 0);
  wanting.sort((one, other) => rankOf(one) - rankOf(other) || (one.id < other.id ? -1 : 1));
  for (const [rank, bid] of wanting.entries()) shares.set(bid.id, evenPartOf(bid) + Number(rank < remainder));
  return shares;
}

import { expect, test } from 'vitest';
import { type Bid, fairShares } from './fair-shares.js';

const sharesOf = (permits: number, bids: Partial<Bid>[]) => {
  const whole = bids.map((bid, at) => ({ id: `${at}`, share: 0, activeRuns: 1, isWaiting: true, served: 0, ...bid }));
  const shares = fairShares(permits, whole);
  return whole.map(({ id }) => shares.get(id));
};

test.each<[string, number, Partial<Bid>[], number[]]>([
  ['by the number of runs', 30, [{ activeRuns: 2 }, {}], [20, 10]],
  ['what one does not need goes to the others', 30, [{}, { isWaiting: false, share: 2 }, {}], [14, 2, 14]],
  ['one that does not wait keeps no more than its part', 10, [{ isWaiting: false, share: 10 }, {}], [5, 5]],
  ['the remainder goes to the least served', 2, [{ served: 3 }, { served: 9 }, { served: 1 }], [1, 0, 1]],
  ['with too many in use there is nothing to divide', -2, [{}, {}], [0, 0]],
])('%s', (_, permits, bids, shares) => {
  expect(sharesOf(permits, bids)).toEqual(shares);
});

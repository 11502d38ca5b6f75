import type { JobToPlace } from '@rekindle/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PendingJobs } from './pending-jobs.js';

test('returned jobs are placed before fresh ones, lowest index first, however they came back', () => {
  const returns = fc.uniqueArray(fc.tuple(fc.nat(999), fc.boolean()), { selector: ([index]) => index, size: 'medium' });
  const property = fc.property(returns, (steps) => {
    const pending = new PendingJobs();
    const waiting = new Set([1000, 1001]);
    for (const index of waiting) pending.add({ index } as JobToPlace);
    function placeOne() {
      const lowest = Math.min(...waiting);
      expect([pending.peek()?.index, pending.size]).toEqual([lowest, waiting.size]);
      pending.advance();
      waiting.delete(lowest);
    }
    for (const [index, thenPlace] of steps) {
      pending.add({ index } as JobToPlace);
      waiting.add(index);
      if (thenPlace) placeOne();
    }
    while (waiting.size > 0) placeOne();
    expect(pending.peek()).toBeUndefined();
  });
  fc.assert(property, { seed: 30_003, numRuns: 50 });
});

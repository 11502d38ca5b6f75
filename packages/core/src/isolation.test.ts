import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ALONE, blame, NOT_ISOLATED, narrowed } from './isolation.js';

test.each([
  [500, NOT_ISOLATED, 256],
  [256, 256, 128],
  [3, 256, 2],
  [2, NOT_ISOLATED, ALONE],
  [900, 4, 2],
])('%i suspects under isolation %i go on in groups of %i, uncharged', (suspects, isolation, next) => {
  expect(blame({ suspects, isolation })).toEqual({ isCharged: false, isolation: next });
});

test('a lead isolates its suspect, but does not charge it', () => {
  expect(blame({ suspects: 100, isolation: NOT_ISOLATED, lead: 'this' })).toEqual({
    isCharged: false,
    isolation: ALONE,
  });
  expect(narrowed({ suspects: 100, isolation: NOT_ISOLATED, lead: 'other' })).toBe(64);
});

test('an only suspect is charged, unless other code was running and it had not been isolated', () => {
  expect(blame({ suspects: 1, isolation: NOT_ISOLATED }).isCharged).toBe(true);
  expect(blame({ suspects: 1, isolation: 8, lead: 'other' })).toEqual({ isCharged: false, isolation: ALONE });
  expect(blame({ suspects: 1, isolation: ALONE, lead: 'other' }).isCharged).toBe(true);
});

test('exactly the culprits are charged, and nobody starts more than ceil(log2 n) + 1 times', () => {
  const crowds = fc.array(fc.integer({ min: 0, max: 30 }), { minLength: 1, maxLength: 600, size: 'max' });
  fc.assert(
    fc.property(crowds, (draws) => {
      const all = draws.map((draw) => ({ isCulprit: draw === 0, isCharged: false, starts: 0 }));
      const run = (group: typeof all, isolation: number): void => {
        for (const member of group) member.starts++;
        if (!group.some(({ isCulprit }) => isCulprit)) return;
        const verdict = blame({ suspects: group.length, isolation });
        for (const member of group) member.isCharged = verdict.isCharged;
        if (verdict.isCharged) return;
        for (let at = 0; at < group.length; at += verdict.isolation) {
          run(group.slice(at, at + verdict.isolation), verdict.isolation);
        }
      };
      run(all, NOT_ISOLATED);
      expect(all.map(({ isCharged }) => isCharged)).toEqual(all.map(({ isCulprit }) => isCulprit));
      expect(Math.max(...all.map(({ starts }) => starts))).toBeLessThanOrEqual(Math.ceil(Math.log2(all.length)) + 1);
    }),
    { seed: 1, numRuns: 50 },
  );
});

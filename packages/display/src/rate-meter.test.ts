import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RateMeter } from './rate-meter.js';

/** How many jobs have finished at `at`, in slots that start at these times and are never idle. */
const finished = (starts: number[], jobMs: number, at: number) =>
  starts.reduce((sum, start) => sum + Math.max(0, Math.floor((at - start) / jobMs)), 0);

function watch(countAt: (at: number) => number, from: number, until: number, step: number) {
  const meter = new RateMeter();
  const rates: [at: number, rate: number | undefined][] = [];
  for (let at = from; at <= until; at += step) {
    meter.add(at, countAt(at));
    rates.push([at, meter.perSecond]);
  }
  return { meter, rates };
}

const cases = [5, 300, 2000, 10_000, 60_000].flatMap((jobMs) => [100, 500].map((step) => [jobMs, step] as const));

test.each(cases)('48 slots of %i ms jobs in step, read each %i ms, never read 10% off', (jobMs, step) => {
  const starts = Array.from({ length: 48 }, (_, slot) => slot);
  const { rates } = watch((at) => finished(starts, jobMs, at), 0, 8 * jobMs + 25_000, step);
  for (const [at, rate] of rates) {
    if (at >= 2.1 * jobMs + 2000) expect(rate, `at ${at}`).toBeDefined();
    if (rate !== undefined) expect(Math.abs((rate * jobMs) / 48_000 - 1), `at ${at}`).toBeLessThan(0.1);
  }
});

test('steady work reads within 10% whenever its nodes started, and whenever the watching did', () => {
  const phases = fc.array(fc.double({ min: 0, max: 1, noNaN: true }), { minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(phases, fc.constantFrom(700, 2000, 10_000), fc.nat(10_000), (shares, jobMs, delay) => {
      const starts = shares.flatMap((share) => Array(4).fill(share * jobMs));
      const from = 2 * jobMs + delay;
      const { rates } = watch((at) => finished(starts, jobMs, at), from, from + 6 * jobMs + 5000, 500);
      for (const [, rate] of rates.filter(([at]) => at - from > 3 * jobMs + 2000)) {
        expect(Math.abs((rate! * jobMs) / (1000 * starts.length) - 1)).toBeLessThan(0.1);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('the time left falls evenly between waves', () => {
  for (const at of [21_000, 25_000, 29_500, 30_500]) {
    const count = (now: number) => finished(Array(48).fill(0), 10_000, now);
    const left = watch(count, 0, at, 500).meter.timeLeft(480 - count(at))!;
    expect(Math.abs(left / (100_000 - at) - 1)).toBeLessThan(0.1);
  }
});

test('it follows the loss of half the slots', () => {
  const { meter } = watch(
    (at) => Math.floor(Math.min(at, 60_000) / 10 + Math.max(0, at - 60_000) / 20),
    0,
    80_000,
    500,
  );
  expect(meter.perSecond).toBeCloseTo(50, 0);
});

test('there is no estimate before the first job ends, after work stalls, or after the count starts again', () => {
  expect(watch(() => 0, 0, 30_000, 500).meter.perSecond).toBeUndefined();
  const { meter } = watch((at) => Math.min(99, Math.floor(at / 100)), 0, 14_000, 500);
  expect([meter.perSecond, meter.timeLeft(1)]).toEqual([undefined, undefined]);
  expect(watch((at) => at % 10_000, 0, 10_500, 500).meter.perSecond).toBeUndefined();
});

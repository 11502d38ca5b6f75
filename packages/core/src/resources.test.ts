import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Needs, ResourceSum } from './resources.js';

const needs = (resources: Record<string, number>) => Needs.of(resources)!;

test('one slot and nothing else is no need at all, however it is written', () => {
  expect([{}, { slots: 1 }, { gpu: 0, memory: undefined }].map(Needs.of)).toEqual([undefined, undefined, undefined]);
});

test('every job lists its resources in one order, with slots last', () => {
  const { amounts } = needs({ slots: 2, zebra: 1, memory: 5, apple: 1 });
  expect(Object.keys(amounts)).toEqual(['apple', 'zebra', 'memory', 'slots']);
});

test('n jobs of 1/n fit in a slot, and no more', () => {
  const slot = new ResourceSum({ slots: 1 });
  for (let n = 2; n <= 1000; n++) {
    const one = needs({ slots: 1 / n });
    expect([n - 1, n].map((others) => slot.covers(one, new ResourceSum().add(one, others)))).toEqual([true, false]);
  }
});

test('a sum returns to exactly nothing, in whatever order amounts are given back', () => {
  const amount = fc.double({ min: 0.001, max: 1e7, noNaN: true });
  fc.assert(
    fc.property(fc.array(amount, { minLength: 1, maxLength: 50 }), (amounts) => {
      const sum = new ResourceSum();
      for (const gpu of amounts) sum.add(needs({ gpu }));
      for (const gpu of amounts.toSorted()) sum.add(needs({ gpu }), -1);
      expect(sum.amounts).toEqual({ gpu: 0, slots: 0 });
    }),
    { seed: 1 },
  );
});

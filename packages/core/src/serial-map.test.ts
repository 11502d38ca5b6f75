import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SerialMap } from './serial-map.js';

// Gaps that are powers of two make keys compete for one place.
const gap = fc.constantFrom(1, 1, 1, 2, 15, 16, 64, 256);
const step = fc.oneof(
  { weight: 60, arbitrary: fc.tuple(fc.constant('add'), gap) },
  { weight: 40, arbitrary: fc.tuple(fc.constant('take'), fc.nat()) },
  { weight: 1, arbitrary: fc.tuple(fc.constant('clear'), fc.constant(0)) },
);
const firstKey = fc.constantFrom(0, 2 ** 31 - 50, 2 ** 32 - 50, 2 ** 40);

test('keys may also come out of order', () => {
  const keys = fc.uniqueArray(fc.oneof(fc.nat(40), fc.nat(5000)), { maxLength: 120, size: 'max' });
  const property = fc.property(keys, (keys) => {
    const map = new SerialMap<number>();
    for (const key of keys) map.add(key, key);
    expect(map.values()).toEqual(keys.toSorted((a, b) => a - b));
    expect(keys.map((key) => map.take(key))).toEqual(keys);
    expect(map.entries()).toEqual([]);
  });
  fc.assert(property, { seed: 30_002, numRuns: 200 });
});

test('it acts as a Map does, through growth, collisions and keys past 32 bits', () => {
  const property = fc.property(firstKey, fc.array(step, { maxLength: 150, size: 'max' }), (first, steps) => {
    const [map, model] = [new SerialMap<number>(), new Map<number, number>()];
    // The last of these has not been added yet.
    const keys = [first];
    for (const [action, amount] of steps) {
      if (action === 'add') {
        const key = keys.at(-1)!;
        map.add(key, key - first);
        model.set(key, key - first);
        keys.push(key + amount);
      } else if (action === 'take') {
        const key = keys[amount % keys.length]!;
        expect(map.take(key)).toBe(model.get(key));
        model.delete(key);
      } else {
        map.clear();
        model.clear();
      }
      expect(map.size).toBe(model.size);
      expect(keys.find((key) => map.get(key) !== model.get(key))).toBeUndefined();
    }
    expect([map.entries(), map.values()]).toEqual([[...model], [...model.values()]]);
  });
  fc.assert(property, { seed: 30_001, numRuns: 80 });
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fromToken, newPeerId, PEER_ID, Subjects, toToken } from './subjects.js';

fc.configureGlobal({ seed: 20_003, numRuns: 500 });

const awkward = fc.constantFrom('.', '*', '>', ' ', '\r\n', '=', '=002e', '002e', '\ud800', 'a');
const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: awkward }));

test('any text becomes one literal token, and can be read back', () => {
  fc.assert(
    fc.property(text, (name) => {
      expect(toToken(name)).toMatch(/^[\w=-]+$/);
      expect(fromToken(toToken(name))).toBe(name);
    }),
  );
});

test('no grid name or task id adds a level to a subject', () => {
  fc.assert(
    fc.property(text, text, (grid, id) => {
      expect(new Subjects(grid).task(id).split('.').map(fromToken)).toEqual(['rekindle', grid, 'task', id]);
    }),
  );
});

test('a peer id is valid for any random number', () => {
  fc.assert(
    fc.property(fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true }), (roll) =>
      PEER_ID.test(newPeerId(() => roll)),
    ),
  );
});

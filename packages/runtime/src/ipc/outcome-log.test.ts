import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createOutcomeMemory, decodeOutcomes, LOG_BYTES_PER_BATCH, OutcomeLog } from './outcome-log.js';

const memory = createOutcomeMemory();
const [writer, reader] = [new OutcomeLog(memory), new OutcomeLog(memory)];

test('another thread reads back what was logged', () => {
  const bytes = fc.uint8Array().map((array) => Buffer.from(array));
  const sealed = fc.oneof(
    fc.constantFrom(undefined, null),
    fc.boolean(),
    fc.double(),
    fc.string({ unit: 'binary' }),
    bytes,
  );
  fc.assert(
    fc.property(fc.nat(255), fc.array(fc.tuple(sealed, fc.boolean())), (cell, outcomes) => {
      writer.clear(cell);
      for (const [value, threw] of outcomes) writer.add(cell, value, threw);
      expect(decodeOutcomes(reader.encoded(cell))).toEqual({
        values: outcomes.map(([value]) => value),
        threw: outcomes.flatMap(([, threw], at) => (threw ? [at] : [])),
      });
    }),
    { seed: 1 },
  );
});

test("a full log refuses, and leaves the next batch's alone", () => {
  writer.clear(0);
  writer.clear(1);
  writer.add(1, 'next', false);
  expect([1, 2].map(() => writer.add(0, Buffer.alloc(0.75 * LOG_BYTES_PER_BATCH, 1), false))).toEqual([true, false]);
  expect(decodeOutcomes(reader.encoded(0)).values).toHaveLength(1);
  expect(decodeOutcomes(reader.encoded(1)).values).toEqual(['next']);
});

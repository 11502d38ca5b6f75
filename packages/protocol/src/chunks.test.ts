import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Chunk, chunk, chunkParts, Reassembler } from './chunks.js';

fc.configureGlobal({ seed: 20_002, numRuns: 300 });

const wholes = fc.array(fc.uint8Array({ maxLength: 60, size: 'max' }), { minLength: 1, maxLength: 5 });
const size = fc.integer({ min: 1, max: 40 });

function joined(chunks: Chunk[]): number[][] {
  const reassembler = new Reassembler();
  return chunks.flatMap((piece) => reassembler.add(piece) ?? []).map((whole) => [...whole]);
}

test('bytes are cut into the fewest chunks that fit, and are joined again', () => {
  fc.assert(
    fc.property(wholes, size, (sent, size) => {
      const chunks = sent.map((whole) => chunk(whole, size));
      expect(chunks.map(({ length }) => length)).toEqual(sent.map(({ length }) => Math.ceil(length / size) || 1));
      expect(Math.max(...chunks.flat().map(({ bytes }) => bytes.length))).toBeLessThanOrEqual(size);
      expect(joined(chunks.flat())).toEqual(sent.map((whole) => [...whole]));
    }),
  );
});

test('a missing chunk costs its own whole and no other', () => {
  fc.assert(
    fc.property(wholes, size, fc.nat(), fc.nat(), (sent, size, whichWhole, whichChunk) => {
      const chunks = sent.map((whole) => chunk(whole, size));
      const damaged = whichWhole % sent.length;
      chunks[damaged]!.splice(whichChunk % chunks[damaged]!.length, 1);
      expect(joined(chunks.flat())).toEqual(sent.toSpliced(damaged, 1).map((whole) => [...whole]));
    }),
  );
});

test('parts, empty ones too, are cut into chunks that fit and that join into one whole', () => {
  const someBytes = wholes.filter((parts) => parts.some(({ length }) => length > 0));
  fc.assert(
    fc.property(someBytes, size, (parts, size) => {
      const chunks = chunkParts(parts, size);
      expect(Math.max(...chunks.map(({ bytes }) => bytes.length))).toBeLessThanOrEqual(size);
      expect(joined([...chunks, ...chunks])).toEqual(Array(2).fill([...Buffer.concat(parts)]));
    }),
  );
});

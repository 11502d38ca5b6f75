import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeFrame, encodeFrame, type Frame, MalformedMessage, NO_CHUNK, PROTOCOL_VERSION } from './frames.js';
import { decodeBody, encodeBody, encodeParts } from './messages/body.js';
import { BULK_BYTES } from './messages/bulk.js';
import { toNodeBatch, toOriginBatch } from './messages/link-messages.js';
import { noticeSchema } from './messages/notices.js';
import { PEER_ID } from './subjects.js';

fc.configureGlobal({ seed: 20_004, numRuns: 1000 });

const upTo = (bits: number) => fc.bigInt(0n, 2n ** BigInt(bits) - 1n).map(Number);
const frames: fc.Arbitrary<Frame> = fc.record({
  kind: fc.constantFrom('notice', 'data', 'poll', 'ack', 'resend', 'timed-data'),
  from: fc.stringMatching(PEER_ID),
  epoch: upTo(32),
  sequence: upTo(48),
  ack: upTo(48),
  time: upTo(32),
  chunk: fc.record({ offset: upTo(32), total: upTo(32), bytes: fc.uint8Array().map((bytes) => Buffer.from(bytes)) }),
});

/** Overwrites, inserts and removes a few bytes, and sometimes cuts the end off. */
function mutated(originals: fc.Arbitrary<Uint8Array>) {
  const edit = fc.tuple(fc.nat(), fc.nat(2), fc.uint8Array({ maxLength: 4 }));
  const edits = fc.array(edit, { minLength: 1, maxLength: 3 });
  return fc.tuple(originals, edits, fc.option(fc.nat(100), { freq: 2 })).map(([original, changes, cut]) => {
    const bytes = [...original];
    for (const [at, removed, added] of changes) bytes.splice(at % bytes.length, removed, ...added);
    return Uint8Array.from(bytes.slice(0, cut ?? undefined));
  });
}

function expectOnlyMalformed(decode: (bytes: Uint8Array) => unknown, inputs: fc.Arbitrary<Uint8Array>) {
  let refused = 0;
  fc.assert(
    fc.property(fc.oneof(fc.uint8Array({ size: 'medium' }), inputs, inputs), (bytes) => {
      const startedAt = performance.now();
      try {
        decode(bytes);
      } catch (error) {
        if (!(error instanceof MalformedMessage)) throw error;
        refused++;
      }
      return performance.now() - startedAt < 2000;
    }),
  );
  expect(refused).toBeGreaterThan(0);
}

describe('a frame', () => {
  test('is decoded as it was encoded', () => {
    fc.assert(
      fc.property(
        frames,
        (frame) => void expect(decodeFrame(encodeFrame(frame, 80))).toEqual({ ...frame, roundTripMs: 80 }),
      ),
    );
  });

  test('of another protocol version is refused, and both versions are named', () => {
    const bytes = encodeFrame({ kind: 'ack', from: 'a'.repeat(12), epoch: 1, sequence: 0, ack: 0, chunk: NO_CHUNK });
    bytes[2] = 200;
    expect(() => decodeFrame(bytes)).toThrow(`version 200, and this process speaks ${PROTOCOL_VERSION}`);
  });

  test('made of arbitrary or damaged bytes decodes or is malformed', () => {
    expectOnlyMalformed(decodeFrame, mutated(frames.map((frame) => encodeFrame(frame))));
  });
});

const peer = 'abcdef012345';
const node = { id: peer, name: 'a', attributes: { zone: 'east' } };

describe.each<[string, any, unknown]>([
  ['notice', noticeSchema, { type: 'surplus', node }],
  [
    'batch for a node',
    toNodeBatch,
    [
      { type: 'shared', task: 'task', value: Buffer.from('shared') },
      { type: 'cancel', tickets: [1, 2, 3] },
      { type: 'thieves', kind: 1, nodes: [peer] },
    ],
  ],
  [
    'batch for an origin',
    toOriginBatch,
    [
      { type: 'done', ticket: 1, values: [1.5, 'text', Buffer.from('value')], ms: 0.5 },
      { type: 'failed', ticket: 4, cause: 'rejected', error: 'full', thief: peer },
    ],
  ],
])('a %s', (_, schema, message) => {
  const decode = (bytes: Uint8Array) => decodeBody(schema, bytes);

  test('is decoded as it was encoded', () => {
    expect(decode(encodeBody(message))).toEqual(message);
  });

  test('made of arbitrary or damaged bytes decodes or is malformed, quickly', () => {
    expectOnlyMalformed(decode, mutated(fc.constant(encodeBody(message))));
  });

  test('of any other shape decodes or is malformed', () => {
    const field = fc.anything({
      withDate: true,
      withMap: true,
      withNullPrototype: true,
      withSparseArray: true,
      maxDepth: 1,
    });
    const changed = fc
      .tuple(fc.constantFrom<any>(...[message].flat()), fc.nat(), field)
      .map(([valid, at, value]) => ({ ...valid, [Object.keys(valid).at(at % Object.keys(valid).length)!]: value }));
    expectOnlyMalformed(
      decode,
      changed.map((item) => encodeBody(Array.isArray(message) ? [item] : item)),
    );
  });
});

describe('a body with large payloads', () => {
  const decode = (bytes: Uint8Array) => decodeBody(toOriginBatch, bytes);
  const payload = fc
    .tuple(fc.constantFrom(1, BULK_BYTES - 1, BULK_BYTES, 2 * BULK_BYTES + 1), fc.uint8Array({ minLength: 1 }))
    .map(([length, pattern]) => Buffer.alloc(length, pattern));
  const payloads = fc.array(payload, { minLength: 1, maxLength: 4 });
  const partsOf = (values: Buffer[]) =>
    encodeParts(
      values.map((value, ticket) => ({ type: 'done', ticket, values: [value], ms: 1 })),
      Buffer.concat(values).length,
    );

  test('leaves them uncopied, and is decoded as it was encoded', () => {
    const property = fc.property(payloads, (values) => {
      const parts = partsOf(values);
      expect(values.map((value) => parts.includes(value))).toEqual(values.map(({ length }) => length >= BULK_BYTES));
      const decoded: any[] = decode(Buffer.concat(parts));
      expect(decoded.map((message, at) => values[at]!.equals(message.values[0]))).toEqual(values.map(() => true));
    });
    fc.assert(property, { numRuns: 100 });
  });

  test('that is cut short anywhere is malformed', () => {
    const property = fc.property(payloads, fc.nat(), (values, cut) => {
      const whole = Buffer.concat(partsOf(values));
      expect(() => decode(whole.subarray(0, cut % whole.length))).toThrow(MalformedMessage);
    });
    fc.assert(property, { numRuns: 200 });
  });

  test('whose head is damaged decodes or is malformed, quickly', () => {
    const [head, ...bulk] = partsOf([Buffer.alloc(BULK_BYTES, 1), Buffer.alloc(BULK_BYTES, 2)]);
    const damaged = mutated(fc.constant(head!)).map((bytes) => Buffer.concat([bytes, ...bulk]));
    expectOnlyMalformed(decode, damaged);
  });
});

test('a few bytes that claim millions of entries are malformed, and get no memory', () => {
  const longArrayHeader = [0xdd, 0x01, 0xff, 0xff, 0xff];
  const bytes = Buffer.from(Array(12).fill(longArrayHeader).flat());
  const before = process.resourceUsage().maxRSS;
  expect(() => decodeBody(toOriginBatch, bytes)).toThrow(MalformedMessage);
  expect(process.resourceUsage().maxRSS - before, 'KiB allocated').toBeLessThan(200_000);
});

test('a message that redefines the common shapes does not change how later ones are read', () => {
  const valid = [{ type: 'done', ticket: 1, values: [2], ms: 3 }];
  for (let shape = 0x40; shape < 0x60; shape++) {
    const redefinition = Buffer.from([0xd4, 0x72, shape, 0x91, 0xa1, 0x78, 0x01]);
    expect(() => decodeBody(toOriginBatch, redefinition)).toThrow(MalformedMessage);
    expect(decodeBody(toOriginBatch, encodeBody(valid))).toEqual(valid);
  }
});

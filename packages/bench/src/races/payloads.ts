import { deepStrictEqual, strictEqual } from 'node:assert';
import { rate, sample } from '../measure.js';
import type { Target } from '../report.js';
import type { Payload } from '../work.js';
import { numbers, type Race, type Row } from './race.js';
import { listsOfRecords, SHAPES, text } from './records.js';

const [KB, MB] = [1e3, 1e6];
/** Checking every value would take ten times as long as the run. */
const VALUES_CHECKED = 16;

type MakePayloads = (count: number, bytes: number) => Payload[];

/** One task of `total` bytes, whose jobs each take `bytes` and return them. */
function echo(what: string, make: MakePayloads, bytes: number, total: number, targets: readonly Target[]): Row {
  const count = total / bytes;
  let made: Payload[] | undefined;
  return {
    title: `${bytes < MB ? `${bytes / KB} KB` : `${bytes / MB} MB`} of ${what}, there and back`,
    unit: 'jobs/s',
    targets,
    async measure({ map, arrivesAs = (value) => value }) {
      made ??= make(count, bytes);
      const items = made;
      const verify = (values: readonly unknown[]): void => {
        strictEqual(values.length, count);
        for (let at = count - 1; at >= 0; at -= Math.ceil(count / VALUES_CHECKED)) {
          deepStrictEqual(values[at], arrivesAs(items[at]));
        }
      };
      return rate(count, await sample(() => map(items, bytes), verify));
    },
  };
}

function records(shape: string, makeRecord: (id: number) => object): Race {
  const make: MakePayloads = (count, bytes) => listsOfRecords(makeRecord, count, bytes);
  const targets: Target[] = [
    { of: 'Rekindle', against: 'Moleculer', atLeast: 2 },
    { of: 'Rekindle', against: 'Moleculer CBOR', atLeast: 2 },
    { of: 'Rekindle embedded', against: 'Piscina', atLeast: 2 },
  ];
  return {
    contestants: ['Rekindle', 'Moleculer', 'Moleculer CBOR', 'Rekindle embedded', 'Piscina'],
    rows: [KB, 10 * KB, 100 * KB].map((bytes) => echo(`${shape} records`, make, bytes, 10 * MB, targets)),
  };
}

/** Moleculer's JSON is left out: it is slower than CBOR on text, and spells a Buffer out as numbers. */
function blobs(what: string, makeOne: (seed: number, bytes: number) => Payload): Race {
  const make: MakePayloads = (count, bytes) => numbers(count).map((seed) => makeOne(seed, bytes));
  const targets: Target[] = [
    { of: 'Rekindle', against: 'Moleculer CBOR', atLeast: 1 },
    { of: 'Rekindle', against: 'Bare NATS', atLeast: 0.8 },
  ];
  return {
    contestants: ['Rekindle', 'Rekindle inline', 'Moleculer CBOR', 'Bare NATS'],
    rows: [10 * KB, 100 * KB, MB].map((bytes) => echo(what, make, bytes, 50 * MB, targets)),
  };
}

const floats: MakePayloads = (count, bytes) =>
  numbers(count).map((seed) => new Float64Array(bytes / 8).map((_, at) => at + seed));
const halfOfBare: Target[] = [{ of: 'Rekindle', against: 'Bare NATS', atLeast: 0.5 }];

export const PAYLOADS: Record<string, Race> = {
  ...Object.fromEntries(
    Object.entries(SHAPES).map(([shape, make]) => [`records-${shape.toLowerCase()}`, records(shape, make)]),
  ),
  strings: blobs('text', text),
  buffers: blobs('a Buffer', (seed, bytes) => Buffer.from(text(seed, bytes))),
  'typed-arrays': {
    contestants: ['Rekindle', 'Bare NATS'],
    rows: [
      echo('a typed array', floats, MB, 64 * MB, halfOfBare),
      echo('a typed array', floats, 50 * MB, 200 * MB, halfOfBare),
    ],
  },
};

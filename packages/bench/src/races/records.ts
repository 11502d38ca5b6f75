const WORDS = ['amber', 'harbour', 'north', 'copper', 'willow', 'granite', 'meadow', 'signal', 'lantern', 'orchard'];
const FOREIGN_WORDS = [
  'Zürich',
  'São Paulo',
  'Москва',
  '東京都',
  'Αθήνα',
  'القاهرة',
  '서울',
  'Kraków',
  'दिल्ली',
  '🚚 en route',
];
const OPTIONAL_FIELDS = ['note', 'coupon', 'referrer', 'rating', 'weight', 'channel', 'region', 'score'];
const DAY_MS = 86_400_000;

/** Well spread, and the same in every process. */
const hash = (id: number, salt: number): number => Math.imul(Math.imul(id + 1, 0x9e3779b1) ^ salt, 0x85ebca6b) >>> 8;
const pick = (words: readonly string[], id: number, salt: number) => words[hash(id, salt) % words.length] as string;
const amount = (id: number): number => (hash(id, 1) % 100_000) / 100;

/** Each makes the record with this id. */
export const SHAPES: Record<string, (id: number) => object> = {
  flat: (id) => ({
    id,
    name: `${pick(WORDS, id, 2)} ${id}`,
    city: pick(WORDS, id, 3),
    balance: amount(id),
    active: id % 3 > 0,
    tags: [pick(WORDS, id, 4), pick(WORDS, id, 5)],
  }),
  nested: (id) => ({
    id,
    buyer: {
      email: `${pick(WORDS, id, 2)}.${id}@example.com`,
      address: { street: `${id % 200} ${pick(WORDS, id, 3)} road`, at: { lat: amount(id) / 11, lon: amount(-id) / 7 } },
    },
    lines: Array.from({ length: 1 + (id % 3) }, (_, line) => ({
      sku: `SKU-${hash(id, line)}`,
      quantity: 1 + line,
      price: amount(id + line),
    })),
  }),
  // Any of 256 sets of fields, some of them null.
  sparse: (id) => ({
    id,
    ...Object.fromEntries(
      OPTIONAL_FIELDS.map((field, at) => [field, [pick(WORDS, id, at), amount(id + at), null][(id + at) % 3]]).filter(
        (_, at) => (hash(id, 6) >> (at + 8)) & 1,
      ),
    ),
  }),
  'non-ASCII': (id) => ({
    id,
    city: pick(FOREIGN_WORDS, id, 2),
    message: [3, 4, 5, 6].map((salt) => pick(FOREIGN_WORDS, id, salt)).join(', '),
    balance: amount(id),
  }),
  dated: (id) => ({
    id,
    status: pick(WORDS, id, 2),
    createdAt: new Date(20_000 * DAY_MS + hash(id, 3) * 1000),
    updatedAt: new Date(20_400 * DAY_MS + hash(id, 4)),
  }),
};

/** `count` lists of different records, each of about `bytes` as JSON. */
export function listsOfRecords(make: (id: number) => object, count: number, bytes: number): object[][] {
  let id = 0;
  return Array.from({ length: count }, () => {
    const list: object[] = [];
    for (let size = 0; size < bytes; size += Buffer.byteLength(JSON.stringify(list.at(-1))) + 1) list.push(make(id++));
    return list;
  });
}

/** A flat string, as one that was read from a file is. */
export function text(seed: number, bytes: number): string {
  return Buffer.alloc(bytes, `${seed} ${WORDS.join(' ')}. `).toString();
}

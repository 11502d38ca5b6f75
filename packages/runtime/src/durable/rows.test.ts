import { expect, test } from 'vitest';
import { eventAt, Rows } from './rows.js';

test('each row gives back its own node, attempt and verdict, and a node is stored once', () => {
  const [a, b] = ['a', 'b'].map((id) => ({ id, name: id, attributes: {} }));
  const rows = new Rows();
  rows.add(0, 'accept', a, 1, 10);
  rows.add(1, 'skip', b, 3, 11);
  rows.add(2, 'accept', a, 1, 12);
  expect([0, 1, 2].map((at) => eventAt(rows.columns, at, false))).toMatchObject([
    { attempt: { node: a, number: 1 }, recorded: 'accept', value: 10 },
    { attempt: { node: b, number: 3 }, recorded: 'skip', value: 11 },
    { attempt: { node: a, number: 1 }, recorded: 'accept', value: 12 },
  ]);
  expect(rows.columns.nodes).toEqual([a, b]);
});

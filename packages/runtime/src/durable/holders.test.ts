import { expect, test } from 'vitest';
import { Holders } from './holders.js';

test('a node counts as stored from its record until one that leaves it out is begun', () => {
  const nodes = new Map<string, any>([['a', { isLive: true }]]);
  const holders = new Holders(nodes, []);
  holders.add('a');
  expect(holders.isStored('a')).toBe(false);
  holders.stored(['a']);
  expect([holders.isStored('a'), holders.haveLeft]).toEqual([true, false]);
  nodes.clear();
  holders.removeDeparted();
  expect([holders.isStored('a'), holders.haveLeft, holders.all()]).toEqual([false, true, []]);
});

import { expect, test } from 'vitest';
import { ResultStream } from './result-stream.js';

test('an error comes after the values before it', async () => {
  const stream = new ResultStream(() => {});
  stream.push(3, 'a', 10);
  stream.end(new RangeError('No more.'));
  const reader = stream.read();
  expect((await reader.next()).value).toEqual({ index: 3, value: 'a' });
  await expect(reader.next()).rejects.toThrow('No more.');
});

test('unread values hold the run back only until their reader leaves', async () => {
  const stream = new ResultStream(() => {});
  for (const index of [0, 1, 2]) stream.push(index, 'a', 10);
  const reader = stream.read();
  await reader.next();
  expect([stream.unread, stream.unreadBytes]).toEqual([2, 20]);
  await reader.return();
  stream.push(3, 'a', 10);
  expect([stream.unread, stream.unreadBytes]).toEqual([0, 0]);
});

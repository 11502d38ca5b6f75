import { expect, test } from 'vitest';
import { AdoptionRoom } from './adoption-room.js';

function fullRoom(isIdle: boolean) {
  const room = new AdoptionRoom({ slots: 3, isIdle: () => isIdle });
  let taken = 0;
  for (; room.spare > 0; taken++) room.take('a');
  return { room, taken };
}

test('a busy node takes about two tasks for each slot', () => {
  const { room, taken } = fullRoom(false);
  room.review(false);
  expect([taken, room.spare]).toEqual([8, 0]);
});

test('tasks that leave its slots idle double the room, but not while they are still starting', () => {
  const { room } = fullRoom(true);
  room.review(true);
  expect(room.spare).toBe(0);
  room.review(false);
  expect(room.spare).toBe(8);
});

test('tasks that finish make more room for a while', () => {
  const { room } = fullRoom(false);
  room.give('a');
  room.review(false);
  expect(room.spare).toBe(2);
  room.review(false);
  expect(room.spare).toBe(1);
});

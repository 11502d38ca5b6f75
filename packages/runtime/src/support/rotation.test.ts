import { expect, test } from 'vitest';
import { visitInRotation } from './rotation.js';

test('a round visits a bounded part, sees changes, and starts again after the end', () => {
  const items = new Set(Array.from({ length: 70 }, (_, at) => at));
  const visited: number[] = [];
  let tick = () => {};
  visitInRotation(
    { onTick: (listener) => (tick = listener) },
    () => items.values(),
    (item) => visited.push(item),
  );
  const round = () => {
    for (let ticks = 0; ticks < 4; ticks++) tick();
    return visited.splice(0);
  };
  expect(round()).toEqual([...items].slice(0, 50));
  items.delete(60);
  items.add(70);
  expect(round()).toEqual([...items].slice(50));
  expect(round()).toEqual([...items].slice(0, 50));
});

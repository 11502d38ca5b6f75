import { expect, test } from 'vitest';
import { discovered } from './discovery.js';

/** How many rounds it takes if each round brings so many new nodes, or word that nobody listens on a subject. */
async function roundsOf(news: (number | string)[]) {
  const listeners = new Set<(event: object) => void>();
  const nodes: unknown[] = [];
  let rounds = 0;
  const transport = {
    onEvent: (listener: () => void) => listeners.add(listener) && (() => listeners.delete(listener)),
    probe() {},
    // What the broker says arrives only by the end of a round trip.
    async flush() {
      const heard = news[rounds++] ?? 0;
      if (typeof heard === 'number') nodes.push(...Array(heard));
      else for (const listener of listeners) listener({ type: 'no-listener', subject: heard });
    },
  };
  const world = {
    transport,
    clock: { setTimeout: (callback: () => void) => callback() },
    subjects: { nodes: 'nodes' },
  };
  await discovered({ roster: { all: () => nodes }, peer: { world } } as any);
  expect(listeners.size).toBe(0);
  return rounds;
}

test.each([
  ['at once if nobody listens', ['nodes'], 1],
  ['after a round that brings no new node', [2, 1, 0, 1], 3],
  ['only after a busy node has answered', [0, 'another subject', 0, 1], 5],
  ['in the end, even if no listener answers', [], 20],
  ['in the end, even if nodes keep coming', Array(99).fill(1), 20],
])('discovery ends %s', async (_, news, rounds) => {
  expect(await roundsOf(news)).toBe(rounds);
});

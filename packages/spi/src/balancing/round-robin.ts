import type { GridNode, LoadBalancingSpi, TaskIdentity } from '@rekindle/core';

/** The default. Each task visits the nodes that have room in turn, starting one further on than the last task. */
export function roundRobinBalancing(): LoadBalancingSpi {
  const turns = new WeakMap<TaskIdentity, { next: number }>();
  let tasksSeen = 0;
  return {
    pick({ task, free }) {
      let turn = turns.get(task);
      if (!turn) {
        turn = { next: tasksSeen++ };
        turns.set(task, turn);
      }
      return free[turn.next++ % free.length] as GridNode;
    },
  };
}

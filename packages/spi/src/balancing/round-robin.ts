import type { GridNode, LoadBalancingSpi } from '@rekindle/core';

/** The default. Each task visits the nodes that have room in turn. */
export function roundRobinBalancing(): LoadBalancingSpi {
  return { pick: ({ free, turn }) => free[turn % free.length] as GridNode };
}

import type { GridNode, LoadBalancingSpi } from '@rekindle/core';
import { builtIn } from '../built-in.js';

/** The default. Each task visits the nodes that have room in turn. */
export function roundRobinBalancing(): LoadBalancingSpi {
  return builtIn<LoadBalancingSpi>(
    { pick: ({ free, turn }) => free[turn % free.length] as GridNode },
    'roundRobinBalancing',
  );
}

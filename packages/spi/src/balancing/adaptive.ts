import {
  type GridNode,
  invalidOption,
  type LoadBalancingSpi,
  type NodeLoad,
  setting,
  settingsCheck,
} from '@rekindle/core';
import { builtIn } from '../built-in.js';
import { drawByWeight } from './weighted-random.js';

export interface AdaptiveOptions {
  /** Measures a node's load, from 0. Default: its running and waiting jobs per slot. */
  readonly probe?: (load: NodeLoad, node: GridNode) => number;
}

const checkOptions = settingsCheck({ probe: setting.callback });

/** Stands in for a load of 0, so that an idle node is the likeliest by far. */
const IDLE_LOAD = 0.001;

/** Picks among the nodes with room, in inverse proportion to their load. */
export function adaptiveBalancing(options: AdaptiveOptions = {}): LoadBalancingSpi {
  checkOptions('adaptiveBalancing()', options);
  const { probe = ({ jobs, slots }) => jobs / Math.max(slots, 1) } = options;
  const spi: LoadBalancingSpi = {
    pick({ free, loadOf, random }) {
      const weightOf = (node: GridNode): number => {
        const load = probe(loadOf(node), node);
        if (load >= 0) return 1 / Math.max(load, IDLE_LOAD);
        throw invalidOption(`The load probe gave ${load} for node "${node.name}". A load must be 0 or more.`);
      };
      return drawByWeight(free, weightOf, random);
    },
  };
  return builtIn(spi, 'adaptiveBalancing', options);
}

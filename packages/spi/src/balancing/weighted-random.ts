import {
  type GridNode,
  invalidOption,
  type LoadBalancingSpi,
  type Random,
  setting,
  settingsCheck,
} from '@rekindle/core';
import { builtIn } from '../built-in.js';

export interface WeightedRandomOptions {
  /** The node attribute that holds its weight. Default: `weight`. */
  readonly attribute?: string;
  /** The weight of a node without that attribute. Default: 10. */
  readonly defaultWeight?: number;
}

const checkOptions = settingsCheck({ attribute: setting.text(), defaultWeight: setting.number(1e-9, 1e9) });

export function drawByWeight(
  nodes: readonly GridNode[],
  weightOf: (node: GridNode) => number,
  random: Random,
): GridNode {
  const weights = nodes.map(weightOf);
  let remaining = random() * weights.reduce((sum, weight) => sum + weight, 0);
  const drawn = weights.findIndex((weight) => {
    remaining -= weight;
    return remaining < 0;
  });
  return nodes.at(drawn) as GridNode;
}

/** Gives each node a share of the jobs in proportion to its weight. */
export function weightedRandomBalancing(options: WeightedRandomOptions = {}): LoadBalancingSpi {
  checkOptions('weightedRandomBalancing()', options);
  const { attribute = 'weight', defaultWeight = 10 } = options;
  const weightOf = ({ name, attributes }: GridNode): number => {
    const weight = Number(attributes[attribute] ?? defaultWeight);
    if (weight > 0 && Number.isFinite(weight)) return weight;
    throw invalidOption(`Node "${name}" has ${attribute}=${attributes[attribute]}. A weight must be a number above 0.`);
  };
  const spi: LoadBalancingSpi = { pick: ({ nodes, random }) => drawByWeight(nodes, weightOf, random) };
  return builtIn(spi, 'weightedRandomBalancing', options);
}

import { type GridNode, setting, settingsCheck, type TopologySpi } from '@rekindle/core';

const checkArguments = settingsCheck({ predicate: setting.callback });

/** Limits a task to the nodes for which `predicate` holds. */
export function predicateTopology(predicate: (node: GridNode) => boolean): TopologySpi {
  checkArguments('predicateTopology()', { predicate: predicate ?? null });
  return { includes: predicate };
}

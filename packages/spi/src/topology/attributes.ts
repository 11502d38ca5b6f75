import { type GridNode, type NodeAttributes, setting, settingsCheck, type TopologySpi } from '@rekindle/core';
import { builtIn } from '../built-in.js';

const checkArguments = settingsCheck({ attributes: setting.attributes });

/** Values are compared as text, since those given on a command line are text. */
export function hasAttributes(node: GridNode, attributes: NodeAttributes): boolean {
  return Object.entries(attributes).every(
    ([name, value]) => Object.hasOwn(node.attributes, name) && String(node.attributes[name]) === String(value),
  );
}

/** Limits a task to the nodes that have all of these attributes. */
export function attributeTopology(attributes: NodeAttributes): TopologySpi {
  checkArguments('attributeTopology()', { attributes: attributes ?? null });
  return builtIn<TopologySpi>({ includes: (node) => hasAttributes(node, attributes) }, 'attributeTopology', attributes);
}

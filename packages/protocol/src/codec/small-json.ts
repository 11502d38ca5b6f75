import { types } from 'node:util';

const MOST_VALUES = 24;
const LONGEST_STRING = 1024;

/**
 * Whether JSON gives back exactly this value, and it is so small that JSON text takes half the time of encoded
 * bytes. Most job arguments are.
 */
export function isSmallJson(root: object): boolean {
  const objects = [root];
  let values = 0;
  for (const object of objects) {
    if (types.isProxy(object)) return false;
    const prototype = Object.getPrototypeOf(object);
    const length = prototype === Array.prototype ? (object as unknown[]).length : undefined;
    if (length === undefined ? prototype !== Object.prototype : length > MOST_VALUES) return false;
    if ('toJSON' in object) return false;
    const items = Object.values(object);
    values += items.length;
    if (values > MOST_VALUES || (length !== undefined && !isDense(object as unknown[], items))) return false;
    for (const item of items) {
      if (typeof item !== 'object' || item === null) {
        if (!isJsonPrimitive(item)) return false;
      } else if (objects.includes(item)) return false;
      else objects.push(item);
    }
  }
  return true;
}

/** With no holes and no named properties. */
function isDense(array: unknown[], items: unknown[]): boolean {
  return items.length === array.length && !array.includes(undefined);
}

function isJsonPrimitive(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0);
  return typeof value === 'string' ? value.length <= LONGEST_STRING : value === null || typeof value === 'boolean';
}

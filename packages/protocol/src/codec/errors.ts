import { types } from 'node:util';
import { fieldsOf, isOpaque } from './survey.js';

/*
 * V8's own encoding of an error differs between versions, so that Node 24 cannot read one with a cause
 * from Node 20. Errors therefore travel as plain stand-ins, which are listed beside the value.
 */

const BUILT_IN = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];
const HIDDEN_FIELDS = new Set(['name', 'message', 'stack', 'cause', 'errors']);

type Fields = Record<string, unknown>;

/** An empty object to take another's place, and the fields to copy into it. */
type Swap = (original: object) => readonly [replacement: object, fields: Fields] | undefined;

function copyWith(root: unknown, swap: Swap): unknown {
  const copies = new Map<object, object>();
  const copy = (value: unknown): unknown => {
    if (typeof value !== 'object' || value === null || isOpaque(value)) return value;
    const known = copies.get(value);
    if (known) return known;
    const [made, fields] = swap(value) ?? [emptyLike(value), value as Fields];
    copies.set(value, made);
    if (types.isMap(value)) for (const [key, item] of value) (made as typeof value).set(copy(key), copy(item));
    else if (types.isSet(value)) for (const item of value) (made as typeof value).add(copy(item));
    else for (const key of Object.keys(fields)) define(made, key, copy(fields[key]));
    return made;
  };
  return copy(root);
}

function emptyLike(value: object): object {
  if (Array.isArray(value)) return new Array(value.length);
  if (types.isMap(value)) return new Map();
  return types.isSet(value) ? new Set() : {};
}

function define(target: object, key: string, value: unknown): void {
  const isError = target instanceof Error;
  if (isError && key === 'name' && target.name === value) return;
  const enumerable = !(isError && HIDDEN_FIELDS.has(key));
  Object.defineProperty(target, key, { value, enumerable, writable: true, configurable: true });
}

/** A copy of `value` that holds no error, followed by the stand-ins in it. */
export function withStandIns(value: unknown): unknown[] {
  const standIns: object[] = [];
  const copy = copyWith(value, (error) => {
    if (!types.isNativeError(error)) return undefined;
    const standIn = {};
    standIns.push(standIn);
    return [standIn, fieldsOf(error)];
  });
  return [copy, ...standIns];
}

export function withErrors([value, ...listed]: readonly unknown[]): unknown {
  if (listed.length === 0) return value;
  const standIns = new Set(listed);
  return copyWith(value, (standIn) => {
    if (!standIns.has(standIn)) return undefined;
    const fields = standIn as Fields;
    return [new (BUILT_IN.find(({ name }) => name === fields.name) ?? Error)(), fields];
  });
}

import { URL } from 'node:url';
import { inspect, types } from 'node:util';
import { registeredTypeOf } from '@rekindle/core';

/* These tests also hold for objects from another realm, as Node's own are under Jest. */

export function isPlainObject(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function isError(value: unknown): value is Error {
  return value instanceof Error || types.isNativeError(value);
}

/** The name of the built-in class that the value is or extends, if the codec carries that class. */
export function builtInClassOf(value: object): string | undefined {
  if (Array.isArray(value)) return 'Array';
  if (ArrayBuffer.isView(value)) return Buffer.isBuffer(value) ? 'Buffer' : Reflect.get(value, Symbol.toStringTag);
  if (types.isDate(value)) return 'Date';
  if (types.isMap(value)) return 'Map';
  if (types.isSet(value)) return 'Set';
  if (types.isArrayBuffer(value)) return 'ArrayBuffer';
  if (types.isRegExp(value)) return 'RegExp';
  if (types.isBoxedPrimitive(value)) return Object.prototype.toString.call(value).slice('[object '.length, -1);
  return value instanceof URL ? 'URL' : undefined;
}

/** Whether a plain object with its own properties would be a whole copy of it. */
export function holdsOnlyData(value: object): boolean {
  if (builtInClassOf(value) !== undefined || isError(value) || registeredTypeOf(value)) return false;
  return !hasBehaviour(value, undefined) && (isPlainObject(value) || Object.keys(value).length > 0);
}

const verdicts = new WeakMap<object, boolean>();

/** Whether a copy would lack methods or accessors: those of its classes below `builtIn`, or below `Object`. */
export function hasBehaviour(value: object, builtIn: string | undefined): boolean {
  const prototype: object | null = Object.getPrototypeOf(value);
  if (prototype === null || Object.getPrototypeOf(prototype) === null) return false;
  let verdict = verdicts.get(prototype);
  if (verdict === undefined) {
    const isBuiltIn = builtIn !== undefined && prototype.constructor?.name === builtIn;
    verdict = !isBuiltIn && (declaresBehaviour(prototype) || hasBehaviour(prototype, builtIn));
    verdicts.set(prototype, verdict);
  }
  return verdict;
}

function declaresBehaviour(prototype: object): boolean {
  return Reflect.ownKeys(prototype).some((key) => {
    const { value, get, set } = Object.getOwnPropertyDescriptor(prototype, key) as PropertyDescriptor;
    return key !== 'constructor' && typeof (get ?? set ?? value) === 'function';
  });
}

/** Unlike an assignment, this treats `__proto__` as any other key. */
export function define(target: object, key: string, value: unknown, enumerable = true): void {
  Object.defineProperty(target, key, { value, enumerable, writable: true, configurable: true });
}

/** Of Node's functions, only `inspect` finds an array's named properties without listing its items too. */
const FEWEST_INSPECTED = 512;
const WITHOUT_ITEMS = { maxArrayLength: 0, depth: 0, customInspect: false, showHidden: false, getters: false };

/** With no holes and no named properties. */
export function isDense(array: unknown[]): boolean {
  const isUnnamed =
    array.length < FEWEST_INSPECTED
      ? Object.values(array).length === array.length
      : !inspect(array, WITHOUT_ITEMS).includes(':');
  if (!isUnnamed) return false;
  // There could be as many named properties as holes.
  return !array.includes(undefined) || array.findIndex((_, at) => !(at in array)) < 0;
}

import { URL } from 'node:url';
import { types } from 'node:util';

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

/** With no holes and no named properties. */
export function isDense(array: unknown[]): boolean {
  if (Object.values(array).length !== array.length) return false;
  // There could be as many named properties as holes.
  return !array.includes(undefined) || array.findIndex((_, at) => !(at in array)) < 0;
}

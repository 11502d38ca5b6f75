import { inspect } from 'node:util';
import { messageOf, type RemoteError } from '@rekindle/core';
import { fieldsOf, Survey } from './survey.js';
import { type Sealed, seal, unseal } from './values.js';

const LONGEST_CAUSE_CHAIN = 32;

/** Seals anything that was thrown as an error. It never fails: properties that cannot be sent are left out. */
export function sealThrown(thrown: unknown): Sealed {
  try {
    return seal(portableCopy(thrown, LONGEST_CAUSE_CHAIN), 'error');
  } catch (refusal) {
    return seal(new Error(`An error could not be reported. ${messageOf(refusal)}`), 'error');
  }
}

export function unsealThrown(sealed: Sealed): RemoteError {
  const error = unseal(sealed);
  return error instanceof Error ? error : new Error(messageOf(error));
}

function portableCopy(thrown: unknown, depthLeft: number): Error {
  const source: Partial<Error> = typeof thrown === 'object' && thrown !== null ? thrown : {};
  const copy = new Error(String(source.message ?? (source === thrown ? inspect(thrown) : thrown)));
  const portable = (inner: unknown): unknown => {
    if (!(inner instanceof Error)) return inner;
    return depthLeft > 0 ? portableCopy(inner, depthLeft - 1) : undefined;
  };
  const define = (key: string, value: unknown, enumerable: boolean): void => {
    if (value === undefined || !isSendable(value)) return;
    Object.defineProperty(copy, key, { value, enumerable, writable: true, configurable: true });
  };
  const { cause: _cause, message: _message, stack: _stack, errors, ...extras } = fieldsOf(source as Error);
  for (const [key, value] of Object.entries(extras)) define(key, value, true);
  define('cause', portable(source.cause), false);
  // Only one level of these is copied, since each level would multiply the work.
  const flatCopy = (inner: unknown): unknown =>
    inner instanceof Error && !isSendable(inner) ? portableCopy(inner, 0) : inner;
  define('errors', Array.isArray(errors) && depthLeft > 0 ? errors.map(flatCopy) : errors, true);
  copy.stack = String(source.stack ?? copy);
  return copy;
}

function isSendable(value: unknown): boolean {
  try {
    return Boolean(new Survey(value, 'error'));
  } catch {
    return false;
  }
}

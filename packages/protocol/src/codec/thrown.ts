import { messageOf, type RemoteError } from '@rekindle/core';
import { extrasOf, Survey } from './survey.js';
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

function portableCopy(thrown: unknown, causesLeft: number): Error {
  const source: Partial<Error> = typeof thrown === 'object' && thrown !== null ? thrown : {};
  const copy = new Error(String(source.message ?? thrown));
  const define = (key: string, value: unknown, enumerable: boolean): void => {
    if (value === undefined || !isSendable(value)) return;
    Object.defineProperty(copy, key, { value, enumerable, writable: true, configurable: true });
  };
  const { cause: _own, message: _message, stack: _stack, ...extras } = extrasOf(source as Error);
  for (const [key, value] of Object.entries(extras)) define(key, value, true);
  if (!(source.cause instanceof Error)) define('cause', source.cause, false);
  else if (causesLeft > 0) define('cause', portableCopy(source.cause, causesLeft - 1), false);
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

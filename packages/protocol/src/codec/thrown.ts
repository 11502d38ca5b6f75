import { messageOf, type RemoteError } from '@rekindle/core';
import { isError } from './classes.js';
import { portableError } from './portable-error.js';
import { type Sealed, seal, unsealAnyTypes } from './values.js';

/** Seals anything that was thrown as an error. It never fails: what cannot be sent is left out. */
export function sealThrown(thrown: unknown): Sealed {
  try {
    return seal(portableError(thrown), 'error');
  } catch (refusal) {
    return seal(new Error(`${messageOf(thrown)} (The error's details are lost. ${messageOf(refusal)})`), 'error');
  }
}

/** It never fails. Nodes read errors too, and they have no registered types. */
export function unsealThrown(sealed: Sealed): RemoteError {
  try {
    const error = unsealAnyTypes(sealed);
    return isError(error) ? error : new Error(messageOf(error));
  } catch (cause) {
    return new Error(`An error could not be read. ${messageOf(cause)}`, { cause });
  }
}

import { type FailoverInput, type FailoverSpi, withTraits } from '@rekindle/core';
import { fromPromise } from 'xstate';
import { builtIn } from '../built-in.js';

/** Always refuses, so no job body starts twice. */
export function neverFailover(): FailoverSpi {
  const policy = fromPromise<null, FailoverInput>(async () => null);
  return builtIn(withTraits(policy, { name: 'never', neverMoves: true, answersAtOnce: true }), 'neverFailover');
}

import { type FailoverInput, type FailoverSpi, withTraits } from '@rekindle/core';
import { fromPromise } from 'xstate';

/** Always refuses, so no job body starts twice. */
export function neverFailover(): FailoverSpi {
  return withTraits(
    fromPromise<null, FailoverInput>(async () => null),
    { neverMoves: true },
  );
}

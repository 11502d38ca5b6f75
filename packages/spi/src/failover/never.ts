import type { FailoverSpi } from '@rekindle/core';
import { builtIn } from '../built-in.js';
import { answeringAtOnce } from './at-once.js';

/** Always refuses, so no job body starts twice. */
export function neverFailover(): FailoverSpi {
  const policy = answeringAtOnce(() => null, { name: 'never', neverMoves: true });
  return builtIn(policy, 'neverFailover');
}

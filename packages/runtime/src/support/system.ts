import { randomInt } from 'node:crypto';
import type { Clock, Random } from '@rekindle/core';

/** Past this, the steady clock has stood still, as it does while the machine sleeps. */
const GREATEST_LAG = 1000;
/** Reading the wall clock doubles the cost of a reading, so it is done at most this often. */
const COMPARE_EVERY = 1;
let { timeOrigin } = performance;
let comparedAt = 0;

function now(): number {
  const steady = timeOrigin + performance.now();
  if (steady - comparedAt < COMPARE_EVERY) return steady;
  comparedAt = steady;
  const lag = Date.now() - steady;
  if (lag < GREATEST_LAG) return steady;
  timeOrigin += lag;
  return steady + lag;
}

export const systemClock: Clock = {
  now,
  setTimeout: (callback, ms) => setTimeout(callback, ms),
  clearTimeout: (timer) => clearTimeout(timer as NodeJS.Timeout),
  defer: (callback) => void setImmediate(callback),
};

const RANDOM_STEPS = 2 ** 47;

/** Not `Math.random`, which an application may seed: peers would then draw equal ids. */
export const systemRandom: Random = () => randomInt(RANDOM_STEPS) / RANDOM_STEPS;

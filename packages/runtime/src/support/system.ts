import { randomInt } from 'node:crypto';
import type { Clock, Random } from '@rekindle/core';

const { timeOrigin } = performance;

export const systemClock: Clock = {
  now: () => timeOrigin + performance.now(),
  setTimeout: (callback, ms) => setTimeout(callback, ms),
  clearTimeout: (timer) => clearTimeout(timer as NodeJS.Timeout),
  defer: (callback) => void setImmediate(callback),
};

const RANDOM_STEPS = 2 ** 47;

/** Not `Math.random`, which an application may seed: peers would then draw equal ids. */
export const systemRandom: Random = () => randomInt(RANDOM_STEPS) / RANDOM_STEPS;

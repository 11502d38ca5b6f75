import type { Random } from '@rekindle/core';

/** A counter passed through a 32-bit mixer. The seed is mixed too, so that neighbouring seeds share no stretch. */
export function seededRandom(seed: number): Random {
  let counter = mix(seed);
  return () => {
    counter = (counter + 0x9e3779b9) | 0;
    return mix(counter) / 2 ** 32;
  };
}

function mix(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}

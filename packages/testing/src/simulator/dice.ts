import type { Random } from '@rekindle/core';
import { seededRandom } from '../seeded-random.js';

export class Dice {
  readonly random: Random;

  constructor(seed: number) {
    this.random = seededRandom(seed);
  }

  chance(probability: number): boolean {
    return this.random() < probability;
  }

  /** A whole number, with both ends included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.random() * (most - least + 1));
  }

  pick<const TChoice>(choices: readonly TChoice[]): TChoice {
    return choices[this.between(0, choices.length - 1)] as TChoice;
  }

  sometimes<TChoice>(probability: number, ...choices: TChoice[]): TChoice | undefined {
    return this.chance(probability) ? this.pick(choices) : undefined;
  }

  several<TItem>(least: number, most: number, make: (at: number) => TItem): TItem[] {
    return Array.from({ length: this.between(least, most) }, (_, at) => make(at));
  }
}

import type { Clock } from '@rekindle/core';
import type { Route } from '@rekindle/memory';
import type { Store } from '@rekindle/protocol';
import { delay } from '@rekindle/runtime';
import { interceptStore, storeUnavailable } from '../host.js';
import type { Dice } from './dice.js';
import type { Scenario } from './scenario.js';

const LOSS_RATE = 0.25;
const DUPLICATION_RATE = 0.4;
const REORDERING_RATE = 0.3;
const STORE_FAILURE_RATE = 0.8;
const LONGEST_DETOUR = 60;

/** The faults that strike everyone alike. Each field counts the spells of one that are under way. */
export class Weather {
  loss = 0;
  duplication = 0;
  reordering = 0;
  'store-outage' = 0;
  readonly #dice: Dice;
  readonly #latency: Scenario['latency'];

  constructor(dice: Dice, latency: Scenario['latency']) {
    this.#dice = dice;
    this.#latency = latency;
  }

  readonly route: Route = () => {
    const dice = this.#dice;
    if (this.loss && dice.chance(LOSS_RATE)) return [];
    const detour = (): number => this.#latency.network + dice.between(0, LONGEST_DETOUR);
    const delays = [this.reordering && dice.chance(REORDERING_RATE) ? detour() : this.#latency.network];
    if (this.duplication && dice.chance(DUPLICATION_RATE)) delays.push(detour());
    return delays;
  };

  /** In an outage most calls fail, and half of those have taken effect all the same. */
  expose(store: Store, clock: Clock): Store {
    return interceptStore(store, async (call) => {
      await delay(clock, this.#latency.store);
      const fails = this['store-outage'] > 0 && this.#dice.chance(STORE_FAILURE_RATE);
      if (fails && this.#dice.chance(0.5)) throw storeUnavailable();
      const answer = await call();
      await delay(clock, this.#latency.store);
      if (fails) throw storeUnavailable();
      return answer;
    });
  }
}

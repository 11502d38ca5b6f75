import { invalidOption, setting } from './settings.js';

/** What each job of a task holds while it runs. Any other name is a resource that nodes declare, such as `gpu`. */
export interface Resources {
  /** Default: 1. With 0.01, a hundred jobs that mostly wait share a slot. */
  readonly slots?: number | undefined;
  /** In MiB. A job that uses more is stopped. */
  readonly memory?: number | undefined;
  readonly [name: string]: number | undefined;
}

/** Gives what one attempt at a job holds. Attempts count from 1. */
export type ResourcesOf<TArg = never> = (arg: TArg, attempt: number) => Resources;

/** An amount for each name. */
export type Amounts = Readonly<Record<string, number>>;

/** Amounts are counted in whole millionths, so that sums of fractions are exact. */
const UNITS = 1_000_000;
/** In units, several of these still add up exactly. */
const LARGEST_AMOUNT = 1e9;
const SMALLEST_AMOUNT = 0.001;
const NAME = /^[A-Za-z][\w./-]{0,62}$/;

/** Rounds down, so that three thirds fit in one. The nudge keeps 0.29, which is a little less in binary, at 290,000. */
const unitsOf = (amount: number): number => Math.floor(amount * UNITS + 0.001);

export const resourcesRule = setting.rule(
  'an object of amounts, such as { slots: 0.5, memory: 512 } (a function works only in @GridTaskOptions)',
  (value) => typeof value === 'object' && value !== null,
);

/** Refuses anything but an object of valid names and amounts. */
export function checkResources(owner: string, resources: unknown): asserts resources is Resources {
  if (Object.prototype.toString.call(resources) !== '[object Object]') {
    const got = resources instanceof Promise ? 'a promise' : Array.isArray(resources) ? 'a list' : String(resources);
    throw invalidOption(`${owner}: resources must be an object of amounts, such as { memory: 512 }, not ${got}.`);
  }
  for (const [name, amount] of Object.entries(resources as object)) {
    if (!NAME.test(name)) {
      const allowed = 'Use a letter, then up to 62 letters, digits and the signs _ . / -';
      throw invalidOption(`${owner}: ${JSON.stringify(name.slice(0, 80))} cannot name a resource. ${allowed}.`);
    }
    const mayBeNone = name !== 'slots';
    const isInRange = typeof amount === 'number' && amount >= SMALLEST_AMOUNT && amount <= LARGEST_AMOUNT;
    if (isInRange || amount === undefined || (amount === 0 && mayBeNone)) continue;
    const range = `${mayBeNone ? '0, or ' : ''}a number from ${SMALLEST_AMOUNT} to ${LARGEST_AMOUNT}`;
    const got = typeof amount === 'string' ? JSON.stringify(amount) : String(amount);
    throw invalidOption(
      `${owner}: resources.${name} must be ${range}${name === 'memory' ? ', in MiB' : ''}, not ${got}.`,
    );
  }
}

/** `2 slots`, `512 MiB of memory`, `1 gpu`. */
export function describeAmount(name: string, amount: number): string {
  const figure = Number(amount.toFixed(3));
  if (name === 'slots') return `${figure} ${figure === 1 ? 'slot' : 'slots'}`;
  return name === 'memory' ? `${figure} MiB of memory` : `${figure} ${name}`;
}

/** What one attempt holds, ready for counting. Where one is optional, `undefined` is one slot and nothing else. */
export class Needs {
  static readonly ONE_SLOT = new Needs({});

  readonly slots: number;
  readonly memory: number;
  /** In one order for all jobs: named resources, then memory, then slots. None is 0. */
  readonly amounts: Amounts;
  /** The same, in units. */
  readonly units: readonly (readonly [name: string, units: number])[];
  /** Equal for jobs that need the same resources, in amounts within a factor of two. */
  readonly size: string;

  private constructor({ slots = 1, memory = 0, ...named }: Resources) {
    const sorted = Object.entries(named).sort(([a], [b]) => (a < b ? -1 : 1));
    const entries = [...sorted, ['memory', memory], ['slots', slots]].filter(([, amount]) => amount) as [
      string,
      number,
    ][];
    this.slots = slots;
    this.memory = memory;
    this.amounts = Object.fromEntries(entries);
    this.units = entries.map(([name, amount]) => [name, unitsOf(amount)]);
    this.size = entries.map(([name, amount]) => `${name}:${Math.floor(Math.log2(amount))}`).join(' ');
  }

  static of(resources: Resources | undefined): Needs | undefined {
    const needs = resources && new Needs(resources);
    return needs?.equals(Needs.ONE_SLOT) ? undefined : needs;
  }

  equals(other: Needs | undefined): boolean {
    const isSame = ([name, amount]: [string, number]): boolean => other?.amounts[name] === amount;
    return this.units.length === other?.units.length && Object.entries(this.amounts).every(isSame);
  }

  /** Whether it is more than `other` in any resource. */
  exceeds(other: Needs): boolean {
    return !new ResourceSum(other.amounts).covers(this);
  }

  toString(): string {
    const worthNaming = Object.entries(this.amounts).filter(([name, amount]) => name !== 'slots' || amount !== 1);
    return worthNaming.map(([name, amount]) => describeAmount(name, amount)).join(', ') || '1 slot';
  }
}

/** A running sum of resources. It may go below zero. */
export class ResourceSum {
  readonly #units = new Map<string, number>();

  constructor(amounts: Amounts = {}) {
    for (const [name, amount] of Object.entries(amounts)) this.#units.set(name, unitsOf(amount));
  }

  get amounts(): Amounts {
    return Object.fromEntries(Array.from(this.#units, ([name, units]) => [name, units / UNITS]));
  }

  amountOf(name: string): number {
    return this.unitsOf(name) / UNITS;
  }

  unitsOf(name: string): number {
    return this.#units.get(name) ?? 0;
  }

  add(needs: Pick<Needs, 'units'>, times = 1): this {
    for (const [name, units] of needs.units) this.#units.set(name, this.unitsOf(name) + units * times);
    return this;
  }

  /** A new sum. */
  minus(...others: readonly ResourceSum[]): ResourceSum {
    const rest = new ResourceSum();
    for (const [name, units] of this.#units) rest.#units.set(name, units);
    for (const other of others)
      for (const [name, units] of other.#units) rest.#units.set(name, rest.unitsOf(name) - units);
    return rest;
  }

  /** Whether there is enough for `needs`, beside what is `taken`. */
  covers(needs: Pick<Needs, 'units'>, taken?: ResourceSum): boolean {
    return needs.units.every(([name, units]) => units + (taken?.unitsOf(name) ?? 0) <= this.unitsOf(name));
  }
}

/** A built-in SPI, in a form that can be stored and built again in another process. */
export interface BuiltInSpi {
  /** The name of the function that made it. */
  readonly factory: string;
  readonly settings: object;
}

// A registered symbol, so that every copy of this package sees it.
const BUILT_IN = Symbol.for('rekindle.builtInSpi');

/** Records how `spi` was made, unless a setting is a function, which cannot be stored. */
export function builtIn<TSpi extends object>(spi: TSpi, factory: string, settings: object = {}): TSpi {
  if (Object.values(settings).some((setting) => typeof setting === 'function')) return spi;
  return Object.defineProperty(spi, BUILT_IN, { value: { factory, settings: { ...settings } } });
}

/** `undefined` for a user's SPI, also for one that was derived from a built-in one. */
export function describeBuiltIn(spi: object): BuiltInSpi | undefined {
  return Object.getOwnPropertyDescriptor(spi, BUILT_IN)?.value;
}

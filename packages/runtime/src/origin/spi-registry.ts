import {
  type CheckpointSpi,
  type FailoverSpi,
  GridError,
  type GridSpis,
  invalidOption,
  isActorLogic,
  type LoadBalancingSpi,
  type Named,
  quoted,
  type TaskDefinition,
  type TopologySpi,
} from '@rekindle/core';
import {
  adaptiveBalancing,
  alwaysFailover,
  attributeTopology,
  type BuiltInSpi,
  backoffFailover,
  builtIn,
  describeBuiltIn,
  jobStealingFailover,
  keyAffinityBalancing,
  neverFailover,
  roundRobinBalancing,
  weightedRandomBalancing,
} from '@rekindle/spi';

export interface SelectedSpis {
  readonly failover: Named<FailoverSpi>;
  readonly balancer: Named<LoadBalancingSpi>;
  readonly topology: Named<TopologySpi>;
  readonly checkpoints: Named<CheckpointSpi>;
}

/** The SPI that a durable task was submitted with: a built-in one, or without `builtIn` a user's, known by its name. */
export interface StoredSpi {
  readonly name: string;
  readonly builtIn?: BuiltInSpi;
}

/** A kind is absent if the task's class holds the SPI itself. */
export type StoredSpis = { readonly [TOption in keyof GridSpis]?: StoredSpi };

/** The name of an SPI that was configured without one. */
export const UNNAMED = 'default';

type Factories = Readonly<Record<string, (settings: never) => unknown>>;

interface SpiShape {
  readonly option: keyof GridSpis;
  readonly expected: string;
  fits(value: unknown): boolean;
}

function withMethods(option: keyof GridSpis, ...methods: string[]): SpiShape {
  return {
    option,
    expected: `an object with ${methods.map((method) => `${method}()`).join(', ')}`,
    fits: (value) => methods.every((method) => typeof Object(value)[method] === 'function'),
  };
}

const FAILOVER: SpiShape = {
  option: 'failoverSpi',
  expected: 'XState actor logic, such as alwaysFailover()',
  fits: isActorLogic,
};

/** The SPIs of one kind, by name. Configured ones come first, so the first of them is the default. */
class Choices<TSpi> {
  readonly #shape: SpiShape;
  readonly #byName: Map<string, TSpi>;

  readonly #factories: Factories;

  constructor(shape: SpiShape, spis: GridSpis, factories: Factories, builtIn: Record<string, TSpi>) {
    this.#shape = shape;
    this.#factories = factories;
    const given = spis[shape.option] ?? {};
    const configured = Object.entries(shape.fits(given) || typeof given !== 'object' ? { [UNNAMED]: given } : given);
    this.#byName = new Map(configured.map(([name, spi]) => [name, this.#checked(spi, `${shape.option} "${name}"`)]));
    for (const [name, spi] of Object.entries(builtIn)) if (!this.#byName.has(name)) this.#byName.set(name, spi);
  }

  selectFor({ name: taskName, spis }: TaskDefinition, stored: StoredSpis): Named<TSpi> {
    const { option } = this.#shape;
    const { name: storedName, builtIn } = stored[option] ?? {};
    const factory = builtIn && this.#factories[builtIn.factory];
    if (storedName && factory) return { name: storedName, spi: factory(builtIn.settings as never) as TSpi };
    const wanted = storedName ?? spis[option] ?? (this.#byName.keys().next().value as string);
    if (typeof wanted !== 'string') {
      return { name: 'custom', spi: this.#checked(wanted, `The ${option} of task "${taskName}"`) };
    }
    const spi = this.#byName.get(wanted);
    if (spi) return { name: wanted, spi };
    throw new GridError(
      'UNKNOWN_SPI',
      `Task "${taskName}" selects the ${option} "${wanted}", which is not configured here. ` +
        `Add it to the ${option} option, or use one of ${quoted(this.#byName.keys())}.`,
    );
  }

  #checked(spi: unknown, subject: string): TSpi {
    if (this.#shape.fits(spi)) return spi as TSpi;
    throw invalidOption(`${subject} must be ${this.#shape.expected}, not a value of type ${typeof spi}.`);
  }
}

export const NEVER: Named<FailoverSpi> = { name: 'never', spi: neverFailover() };
const BUILT_IN_POLICIES = {
  always: alwaysFailover(),
  never: NEVER.spi,
  jobStealing: jobStealingFailover(),
  backoff: backoffFailover(),
};

function allNodes(): TopologySpi {
  return builtIn({ includes: () => true }, 'allNodes');
}

/** What another process needs to give the task the same SPIs. */
export function storedSpisOf({ spis: own }: TaskDefinition, selected: SelectedSpis): StoredSpis {
  const {
    failover: failoverSpi,
    balancer: loadBalancingSpi,
    topology: topologySpi,
    checkpoints: checkpointSpi,
  } = selected;
  const configured = Object.entries({ failoverSpi, loadBalancingSpi, topologySpi, checkpointSpi }).filter(
    ([option]) => typeof own[option as keyof GridSpis] !== 'object',
  );
  return Object.fromEntries(
    configured.map(([option, { name, spi }]) => [option, { name, builtIn: describeBuiltIn(spi) }]),
  );
}

export class SpiRegistry {
  readonly #failover: Choices<FailoverSpi>;
  readonly #balancers: Choices<LoadBalancingSpi>;
  readonly #topologies: Choices<TopologySpi>;
  readonly #checkpoints: Choices<CheckpointSpi>;

  constructor(spis: GridSpis, storedCheckpoints: CheckpointSpi) {
    this.#failover = new Choices(
      FAILOVER,
      spis,
      { alwaysFailover, backoffFailover, jobStealingFailover, neverFailover },
      BUILT_IN_POLICIES,
    );
    this.#balancers = new Choices(
      withMethods('loadBalancingSpi', 'pick'),
      spis,
      { adaptiveBalancing, keyAffinityBalancing, roundRobinBalancing, weightedRandomBalancing },
      {
        roundRobin: roundRobinBalancing(),
        weightedRandom: weightedRandomBalancing(),
        adaptive: adaptiveBalancing(),
        keyAffinity: keyAffinityBalancing(),
      },
    );
    this.#topologies = new Choices<TopologySpi>(
      withMethods('topologySpi', 'includes'),
      spis,
      { allNodes, attributeTopology },
      {
        all: allNodes(),
      },
    );
    this.#checkpoints = new Choices(
      withMethods('checkpointSpi', 'save', 'load', 'clear'),
      spis,
      { storedCheckpoints: () => storedCheckpoints },
      {
        store: builtIn(storedCheckpoints, 'storedCheckpoints'),
      },
    );
  }

  selectFor(task: TaskDefinition, stored: StoredSpis = {}): SelectedSpis {
    return {
      failover: this.#failover.selectFor(task, stored),
      balancer: this.#balancers.selectFor(task, stored),
      topology: this.#topologies.selectFor(task, stored),
      checkpoints: this.#checkpoints.selectFor(task, stored),
    };
  }
}

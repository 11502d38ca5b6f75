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

  constructor(shape: SpiShape, spis: GridSpis, builtIn: Record<string, TSpi>) {
    this.#shape = shape;
    const given = spis[shape.option] ?? {};
    const configured = Object.entries(shape.fits(given) || typeof given !== 'object' ? { default: given } : given);
    this.#byName = new Map(configured.map(([name, spi]) => [name, this.#checked(spi, `${shape.option} "${name}"`)]));
    for (const [name, spi] of Object.entries(builtIn)) if (!this.#byName.has(name)) this.#byName.set(name, spi);
  }

  selectFor({ name: taskName, spis }: TaskDefinition): Named<TSpi> {
    const { option } = this.#shape;
    const wanted = spis[option] ?? (this.#byName.keys().next().value as string);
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
const BUILT_IN_POLICIES = { always: alwaysFailover(), never: NEVER.spi, jobStealing: jobStealingFailover() };

export class SpiRegistry {
  readonly #failover: Choices<FailoverSpi>;
  readonly #balancers: Choices<LoadBalancingSpi>;
  readonly #topologies: Choices<TopologySpi>;
  readonly #checkpoints: Choices<CheckpointSpi>;

  constructor(spis: GridSpis, storedCheckpoints: CheckpointSpi) {
    this.#failover = new Choices(FAILOVER, spis, BUILT_IN_POLICIES);
    this.#balancers = new Choices(withMethods('loadBalancingSpi', 'pick'), spis, {
      roundRobin: roundRobinBalancing(),
      weightedRandom: weightedRandomBalancing(),
      adaptive: adaptiveBalancing(),
      keyAffinity: keyAffinityBalancing(),
    });
    this.#topologies = new Choices<TopologySpi>(withMethods('topologySpi', 'includes'), spis, {
      all: { includes: () => true },
    });
    this.#checkpoints = new Choices(withMethods('checkpointSpi', 'save', 'load', 'clear'), spis, {
      store: storedCheckpoints,
    });
  }

  selectFor(task: TaskDefinition): SelectedSpis {
    return {
      failover: this.#failover.selectFor(task),
      balancer: this.#balancers.selectFor(task),
      topology: this.#topologies.selectFor(task),
      checkpoints: this.#checkpoints.selectFor(task),
    };
  }
}

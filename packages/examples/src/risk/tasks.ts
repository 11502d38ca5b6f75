import { alwaysFailover, GridTask, GridTaskName, GridTaskOptions, GridTaskSpis, type JobContext } from 'rekindle';
import { type Losses, merge, NO_LOSSES, percentile, simulate, standardError } from './pricing.js';

interface Simulation {
  readonly market: Float64Array;
  readonly batches: number;
  readonly pathsPerBatch: number;
  /** Stop early once the standard error is below this. */
  readonly tolerance?: number;
}

interface Batch {
  readonly seed: number;
  readonly paths: number;
}

interface Estimate {
  readonly losses: Losses;
  readonly tolerance: number;
}

@GridTaskName('value-at-risk')
// A machine that is taken away spends none of a batch's two retries.
@GridTaskSpis({ failoverSpi: alwaysFailover({ maximumFailoverAttempts: 2, maximumNodeLosses: 100 }) })
// Floating-point sums depend on their order. This is the default, and it makes every run give the same bits.
@GridTaskOptions({ order: 'split' })
export class ValueAtRisk extends GridTask {
  /** Sent once to each node, also to one that joins later. */
  shared({ market }: Simulation) {
    return market;
  }

  *split({ batches, pathsPerBatch }: Simulation) {
    for (let seed = 0; seed < batches; seed++) yield { seed, paths: pathsPerBatch };
  }

  /** It may hold its core for minutes: the node answers for it from another process. */
  execute({ seed, paths }: Batch, job: JobContext<Float64Array>) {
    return simulate(job.shared, seed, paths);
  }

  initial({ tolerance = 0 }: Simulation): Estimate {
    return { losses: NO_LOSSES, tolerance };
  }

  fold(estimate: Estimate, batch: Losses): Estimate {
    return { ...estimate, losses: merge(estimate.losses, batch) };
  }

  /** Asked after each fold, in split order, so the run stops at the same batch whichever node was faster. */
  isEnough({ losses, tolerance }: Estimate) {
    return standardError(losses) < tolerance;
  }

  finish({ losses }: Estimate) {
    return { valueAtRisk: percentile(losses, 0.99), losses };
  }
}

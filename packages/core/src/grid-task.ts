import { causesOf, JobFailoverError } from './errors.js';
import type { JobResult, JobResultPolicy } from './job-result.js';

/**
 * The base of every task. Its types are inferred from the members that a subclass declares.
 *
 * On the origin, with a fresh instance for each run:
 * - `split(input)` yields job arguments, or `map(input, nodes)` yields `{ arg, node }`;
 * - `shared(input)` gives data for all jobs, which is sent once per node;
 * - `result(res, received)` judges each attempt;
 * - `reduce(values, failures)` gives the output, or `initial(input)`, `fold(acc, value)` and
 *   `finish(acc, failures)` do so without keeping the values;
 * - `isEnough(acc)` ends the task after the value that makes it true.
 *
 * In executors, with one instance each:
 * - `execute(arg, job)`, or the XState logic in `actor`, is the job;
 * - `setup()` runs before the first job and `teardown()` when the executor stops.
 */
export abstract class GridTask {
  /** By default, fails over a job that its node let down or that threw `JobFailoverError`, and leaves other errors to the policy. */
  // biome-ignore lint/suspicious/noConfusingVoidType: an override may fall off its end to get the default
  result(res: JobResult, _received?: readonly JobResult[]): JobResultPolicy | undefined | void {
    if (failsOverByDefault(res)) return 'FAILOVER';
    return res.cause ? undefined : 'WAIT';
  }
}

// Another copy of this package has a default of its own, so it is marked and not compared.
const DEFAULT_RESULT = Symbol.for('rekindle.defaultResult');
Object.defineProperty(GridTask.prototype.result, DEFAULT_RESULT, { value: true });

export function hasOwnResult(task: GridTask): boolean {
  return !(DEFAULT_RESULT in task.result);
}

export function failsOverByDefault({ cause, error }: JobResult): boolean {
  if (cause !== 'exception') return cause !== undefined;
  return causesOf(error).some((link) => link instanceof JobFailoverError);
}

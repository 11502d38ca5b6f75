import type { GridError } from '../errors.js';
import type { FailedJobResult, GridNode } from '../job-result.js';
import { NO_FAILURES } from './attempts.js';
import type { JobSituation } from './job-machine.js';

/** What the policy is asked about. */
export interface Question {
  readonly reason: JobSituation['reasonToMove'];
  readonly jobResult: FailedJobResult;
}

/** What a job keeps once it has failed or moved. Most never do, and thousands of small jobs are quicker to collect. */
export class Setbacks {
  /** Its failed attempts, oldest first. */
  attempts = NO_FAILURES;
  /** The node that the policy last chose. */
  destination: GridNode | undefined = undefined;
  isolation = 0;
  steals = 0;
  rejections = 0;
  /** The `roundOf` the last attempt whose value `result()` refused, or 0. */
  lastRefusal = 0;
  question: Question | undefined = undefined;
  /** The topology that the policy was last given. */
  offered: readonly GridNode[] | undefined = undefined;
  /** Why it failed, if not by its last attempt's own error or its policy's answer. */
  error: GridError | undefined = undefined;
}

export const NO_SETBACKS: Readonly<Setbacks> = new Setbacks();

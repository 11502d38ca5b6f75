import type { GridError } from '../errors.js';
import type { FailedJobResult, GridNode, JobAttempt } from '../job-result.js';
import type { JobSituation } from './job-machine.js';

const NO_FAILURES: readonly JobAttempt[] = Object.freeze([]);

/** What the policy is asked about. */
export interface Question {
  readonly reason: JobSituation['reasonToMove'];
  readonly jobResult: FailedJobResult;
}

/** What a job keeps once it has failed or moved. Most never do, and thousands of small jobs are quicker to collect. */
export class Setbacks {
  /** Its failed attempts, oldest first. */
  attempts = NO_FAILURES;
  isolation = 0;
  steals = 0;
  /** In a row. */
  rejections = 0;
  /** The round of the last attempt whose value `result()` refused, or 0. */
  lastRefusal = 0;
  question: Question | undefined = undefined;

  /* The job writes these three. */

  /** The node that the policy last chose. */
  destination: GridNode | undefined = undefined;
  /** The topology that the policy was last given. */
  offered: readonly GridNode[] | undefined = undefined;
  /** Why it failed, if not by its last attempt's own error or its policy's answer. */
  error: GridError | undefined = undefined;

  /** What the policy is given as the job's attempts. A hand-back is no failure, so it ends the list for one question only. */
  get attemptsForPolicy(): JobAttempt[] {
    if (this.question?.reason !== 'handed-back') return [...this.attempts];
    const { attempt, node, cause, error } = this.question.jobResult;
    return [...this.attempts, { attempt, node, cause, error }];
  }

  /** Rejections have no limit, so only each node's latest is kept. */
  addFailure(failure: JobAttempt, round: number, isolation = this.isolation): void {
    const isSuperseded = ({ cause, node }: JobAttempt): boolean =>
      cause === 'rejected' && failure.cause === 'rejected' && node.id === failure.node.id;
    this.attempts = [...this.attempts.filter((earlier) => !isSuperseded(earlier)), failure];
    this.isolation = isolation;
    if (failure.cause === 'bad-result') this.lastRefusal = round;
  }

  ask(reason: Question['reason'], jobResult: FailedJobResult): void {
    this.question = { reason, jobResult };
    this.rejections = reason === 'failed' && jobResult.cause === 'rejected' ? this.rejections + 1 : 0;
    if (reason === 'stolen') this.steals++;
  }

  forgetFailures(): void {
    this.attempts = NO_FAILURES;
    this.question = undefined;
    this.rejections = 0;
  }
}

export const NO_SETBACKS: Readonly<Setbacks> = new Setbacks();

import { type GridNode, isJobsOwnFailure, type JobAttempt } from '../job-result.js';
import { Needs } from '../resources.js';
import type { GridView, NeedsOf } from './ports.js';

interface AskingJob {
  readonly arg: unknown;
  readonly attempts: readonly JobAttempt[];
}

/** What one job needs, where its task works that out for each attempt. */
export class JobNeeds {
  readonly #needsOf: NeedsOf;
  readonly #grid: Pick<GridView, 'nodes' | 'nodesFor'>;
  readonly #job: AskingJob;
  /** By attempt, so that the task's function is asked about each only once. */
  readonly #asked = new Map<number, Needs | undefined>();
  #latest: { attempt: number; nodes: readonly GridNode[]; needs: Needs | undefined } | undefined;

  constructor(needsOf: NeedsOf, grid: Pick<GridView, 'nodes' | 'nodesFor'>, job: AskingJob) {
    this.#needsOf = needsOf;
    this.#grid = grid;
    this.#job = job;
  }

  /** Of the attempt that was last asked about, or else of this one. */
  latestOr(attempt: number): Needs | undefined {
    return this.#latest ? this.#latest.needs : this.of(attempt);
  }

  /** A lost node also raises the attempt's number. If no node has what is then asked, the job asks as it did before. */
  of(attempt: number): Needs | undefined {
    const { nodes } = this.#grid;
    if (this.#latest?.attempt === attempt && this.#latest.nodes === nodes) return this.#latest.needs;
    const earliest = (this.#job.attempts.findLast(isJobsOwnFailure)?.attempt ?? 0) + 1;
    let asAt = attempt;
    while (asAt > earliest && this.#grid.nodesFor(this.#ask(asAt)).length === 0) asAt--;
    this.#latest = { attempt, nodes, needs: this.#ask(asAt) };
    return this.#latest.needs;
  }

  /** Whether the attempt needs more of anything than the one before. */
  risesAt(attempt: number): boolean {
    return attempt > 1 && (this.of(attempt) ?? Needs.ONE_SLOT).exceeds(this.#ask(attempt - 1) ?? Needs.ONE_SLOT);
  }

  #ask(attempt: number): Needs | undefined {
    if (!this.#asked.has(attempt)) this.#asked.set(attempt, this.#needsOf(this.#job.arg, attempt));
    return this.#asked.get(attempt);
  }
}

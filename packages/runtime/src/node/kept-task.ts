import type { HandoverRecord } from '../durable/records.js';
import type { NodeJob } from './node-job.js';
import type { Session, SharedData } from './session.js';

/** What a node holds of one durable task: attempts that are under way, and endings that no journal has yet. */
export class KeptTask {
  readonly id: string;
  readonly submission: string;
  readonly isRepeatable: boolean;
  /** Of its latest owner. */
  term = 0;
  /** `undefined` while it has none. */
  owner: Session | undefined;
  /** What a new owner has been offered, and has yet to choose from. */
  offered: readonly NodeJob[] | undefined;
  /** The shared data that earlier owners sent, which their attempts may still read. */
  readonly inherited: SharedData[] = [];
  /** What one of its jobs took, on average. */
  ms = 0;
  /** In no order. Each knows its place, which spares tiny jobs the cost of a `Map`. */
  readonly #attempts: NodeJob[] = [];

  constructor(id: string, submission: string, isRepeatable: boolean) {
    this.id = id;
    this.submission = submission;
    this.isRepeatable = isRepeatable;
  }

  get isEmpty(): boolean {
    return this.#attempts.length === 0;
  }

  /** A copy, oldest first. */
  attempts(): NodeJob[] {
    return this.#attempts.toSorted((a, b) => a.arrival - b.arrival);
  }

  add(job: NodeJob): void {
    job.keptAt = this.#attempts.push(job) - 1;
  }

  has(job: NodeJob): boolean {
    return job.keptAt >= 0 && this.#attempts[job.keptAt] === job;
  }

  delete(job: NodeJob): void {
    const last = this.#attempts.pop() as NodeJob;
    if (last !== job) this.#attempts[job.keptAt] = last;
    last.keptAt = job.keptAt;
    job.keptAt = -1;
  }

  /** The attempts that have ended, in the form in which they are stored. */
  endings(): HandoverRecord['attempts'] {
    return this.attempts().flatMap(({ index, task, ending }) =>
      ending ? { index, number: task.attempt, term: task.rules.term, ending } : [],
    );
  }
}

import type { JobToPlace } from '@rekindle/core';
import { Fifo } from '@rekindle/protocol';

/** A run's jobs that wait for a node to be chosen. */
export class PendingJobs {
  readonly #fresh = new Fifo<JobToPlace>();
  /** These go first, lowest index first, since later results may be waiting for theirs. */
  #returned: JobToPlace[] = [];
  #returnedAreSorted = true;
  #highestIndex = -1;

  get size(): number {
    return this.#fresh.size + this.#returned.length;
  }

  add(job: JobToPlace): void {
    if (job.index > this.#highestIndex) {
      this.#highestIndex = job.index;
      this.#fresh.push(job);
    } else {
      this.#returned.push(job);
      this.#returnedAreSorted = false;
    }
  }

  peek(): JobToPlace | undefined {
    if (!this.#returnedAreSorted) this.#returned.sort((a, b) => b.index - a.index);
    this.#returnedAreSorted = true;
    return this.#returned.at(-1) ?? this.#fresh.at(0);
  }

  takeAll(): JobToPlace[] {
    return [
      ...this.#returned.splice(0),
      ...Array.from({ length: this.#fresh.size }, () => this.#fresh.shift() as JobToPlace),
    ];
  }

  /** Removes the job that `peek` gave. */
  advance(): void {
    if (!this.#returned.pop()) this.#fresh.shift();
  }
}

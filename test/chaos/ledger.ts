import { digestOf, type Lot, type Receipt } from './tasks.js';

/** Checks what tasks gave against what was asked of them. It uses none of the grid's own counts. */
export class Ledger {
  jobs = 0;
  doubleCounted = 0;
  /** Values with a wrong digest, or for a job of another task. */
  wrong = 0;
  failedTasks = 0;
  /** Of durable jobs that were journalled, or safe on a live node. */
  needlessStarts = 0;
  /** Attempts that were charged, or interrupted once too often, for another job's doing. */
  wrongedJobs = 0;
  #counted = 0;

  /** Jobs for which no right value has come. */
  get lost(): number {
    return this.jobs - this.#counted;
  }

  get isClean(): boolean {
    return (
      this.lost + this.doubleCounted + this.wrong + this.failedTasks + this.needlessStarts + this.wrongedJobs === 0
    );
  }

  /** Its jobs are lost until `settle` shows otherwise. */
  open(count: number): Lot {
    const lot = { first: this.jobs, count };
    this.jobs += count;
    return lot;
  }

  settle({ first, count }: Lot, receipts: readonly Receipt[]): void {
    const seen = new Set<number>();
    for (const [id, digest] of receipts) {
      if (id < first || id >= first + count || digest !== digestOf(id)) this.wrong++;
      else if (seen.has(id)) this.doubleCounted++;
      else seen.add(id);
    }
    this.#counted += seen.size;
  }
}

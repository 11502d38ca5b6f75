import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { Grid } from 'rekindle';
import { newTrail } from '../support/trail.js';
import { Child } from './child.js';
import type { Ledger } from './ledger.js';
import { type Lot, type Receipt, Receipts } from './tasks.js';

const OWNER = fileURLToPath(new URL('./owner.ts', import.meta.url));
const JOBS_PER_TASK = 2000;
const TASK_INTERVAL = 250;
const MOST_OPEN_TASKS = 32;

/** Submits tasks at a steady rate, and enters what becomes of them in the ledger. */
export class Workload {
  readonly #grid: Grid;
  readonly #ledger: Ledger;
  readonly #open = new Set<Promise<void>>();
  readonly #trail = newTrail((remove) => process.on('exit', remove));
  #tasks = 0;

  constructor(grid: Grid, ledger: Ledger) {
    this.#grid = grid;
    this.#ledger = ledger;
  }

  get openTasks(): number {
    return this.#open.size;
  }

  /** Resolves once `isEnough` holds and every task has ended. */
  async run(isEnough: () => boolean): Promise<void> {
    while (!isEnough()) {
      if (this.#open.size < MOST_OPEN_TASKS) {
        const lot = this.#ledger.open(JOBS_PER_TASK);
        this.#follow(lot, this.#grid.execute(Receipts, lot, { order: this.#nextOrder() }));
      }
      await setTimeout(TASK_INTERVAL);
    }
    await Promise.all(this.#open);
  }

  /** Has another process own a durable task that it cannot finish. Gives the function that kills that process. */
  async startOwner(servers: string): Promise<() => Promise<void>> {
    const opened = this.#ledger.open(JOBS_PER_TASK);
    const id = `lot-${opened.first}`;
    const lot = { ...opened, gate: join(this.#trail.path, id) };
    const submission = JSON.stringify({ servers, id, lot, order: this.#nextOrder() });
    const owner = new Child(`The owner of ${id}`, ['--import', 'tsx', OWNER, submission], /journalled/);
    await owner.ready;
    this.#follow(
      lot,
      this.#grid.attach<Receipt[]>(id).then(({ result }) => result),
    );
    return async () => {
      await owner.end('SIGKILL');
      this.#trail.open(id);
    };
  }

  /** In arrival order, nothing stands between a second result and `fold`. */
  #nextOrder(): 'split' | 'arrival' {
    return this.#tasks++ % 2 === 0 ? 'arrival' : 'split';
  }

  #follow(lot: Lot, output: Promise<Receipt[]>): void {
    const followed: Promise<void> = output
      .then((receipts) => this.#ledger.settle(lot, receipts))
      .catch((error) => {
        this.#ledger.failedTasks++;
        console.error(`The task with jobs from ${lot.first} failed:`, error);
      })
      .finally(() => this.#open.delete(followed));
    this.#open.add(followed);
  }
}

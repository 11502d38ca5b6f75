import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { Grid } from 'rekindle';
import type { Audit } from './audit.js';
import { Child } from './child.js';
import { type Cast, EPISODES, type Episode } from './episodes.js';
import type { Ledger } from './ledger.js';
import type { Report } from './restarts.js';
import { type Lot, type Receipt, Receipts } from './tasks.js';

const OWNER = fileURLToPath(new URL('./owner.ts', import.meta.url));
const JOBS_PER_TASK = 2000;
const TASK_INTERVAL = 250;
const EPISODE_INTERVAL = 10_000;
const MOST_OPEN_TASKS = 32;

/** Submits tasks at a steady rate, and enters what becomes of them in the ledger. */
export class Workload {
  readonly #grid: Grid;
  readonly #ledger: Ledger;
  readonly #open = new Set<Promise<void>>();
  readonly #audit: Audit;
  readonly #played: (episode: string) => void;
  #tasks = 0;

  constructor({ grid, ledger, audit }: Cast, played: (episode: string) => void) {
    this.#played = played;
    this.#audit = audit;
    this.#grid = grid;
    this.#ledger = ledger;
  }

  get openTasks(): number {
    return this.#open.size;
  }

  /** Resolves once `isEnough` holds and every task has ended. */
  async run(isEnough: () => boolean): Promise<void> {
    const episodes = Object.entries(EPISODES).map(([name, episode]) => this.#repeat(name, episode, isEnough));
    while (!isEnough()) {
      if (this.#open.size < MOST_OPEN_TASKS) {
        const lot = this.#ledger.open(JOBS_PER_TASK);
        this.#follow(lot, this.#grid.execute(Receipts, lot, { order: this.#nextOrder() }));
      }
      await setTimeout(TASK_INTERVAL);
    }
    await Promise.all([...this.#open, ...episodes]);
  }

  /** Has another process own a durable task that it cannot finish. Gives the function that ends that process. */
  async startOwner(servers: string, signal: 'SIGKILL' | 'SIGTERM'): Promise<() => Promise<void>> {
    const { trail } = this.#audit;
    const opened = this.#ledger.open(JOBS_PER_TASK);
    const id = `lot-${opened.first}`;
    const lot = { ...opened, gate: join(trail.path, id), trail: trail.path };
    const submission = JSON.stringify({ servers, id, lot, order: this.#nextOrder() });
    const owner = new Child(`The owner of ${id}`, ['--import', 'tsx', OWNER, submission], /journalled/);
    await owner.ready;
    this.#follow(lot, this.#attach(id, lot));
    return async () => {
      await owner.end(signal);
      trail.open(id);
    };
  }

  async #attach(id: string, lot: Lot): Promise<Receipt[]> {
    const task = await this.#grid.attach<Receipt[]>(id);
    const reports: Report[] = [];
    const note = () => reports.push({ at: Date.now(), unfinished: lot.count - task.progress.completed });
    note();
    task.on('task.progress', note);
    const receipts = await task.result;
    this.#audit.checkStarts([lot], reports);
    return receipts;
  }

  async #repeat(name: string, episode: Episode, isEnough: () => boolean): Promise<void> {
    for (let turn = 0; !isEnough(); turn++) {
      await episode({ grid: this.#grid, ledger: this.#ledger, audit: this.#audit }, turn).catch((error) => {
        this.#ledger.failedTasks++;
        console.error(`A ${name} failed:`, error);
      });
      this.#played(name);
      await setTimeout(EPISODE_INTERVAL);
    }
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

import { GridError, messageOf } from 'rekindle';
import type { Reply } from './access.js';
import { askBroker, NO_BROKER } from './broker-check.js';
import type { SharedGrid } from './shared-grid.js';
import type { Detail } from './view.js';

const JOBS_SHOWN = 10;
const MOST_AT_ONCE = 64;

/** Looks up single tasks, also for a page that is paused. Pages that ask at the same time share one question. */
export class Lookups {
  readonly #grid: SharedGrid;
  readonly #now: () => number;
  readonly #underWay = new Map<string, Promise<Reply>>();

  constructor(grid: SharedGrid, now: () => number) {
    this.#grid = grid;
    this.#now = now;
  }

  async task(id: string, run: string | undefined): Promise<Reply> {
    const key = JSON.stringify([id, run]);
    if (!this.#underWay.has(key)) {
      if (this.#underWay.size >= MOST_AT_ONCE) return { status: 503, body: 'Too many tasks are being looked up.' };
      const lookup = this.#look(id, run).catch((error) => ({ status: 503, body: messageOf(error) }));
      this.#underWay.set(key, lookup);
      void lookup.then(() => this.#underWay.delete(key));
    }
    return this.#underWay.get(key) as Promise<Reply>;
  }

  #look(id: string, run: string | undefined): Promise<Reply> {
    return this.#grid.use(async (grid) => {
      try {
        const first = await grid.admin.task(id, { run });
        const jobs = await grid.admin.jobs(first, { most: JOBS_SHOWN });
        // The wait for a dead node's jobs can outlast their move, which the first report then lacks.
        const task = first.endedAt === undefined ? await grid.admin.task(id, { run: first.run }) : first;
        const detail: Detail = { task, jobs, at: this.#now() };
        return { status: 200, body: JSON.stringify(detail), headers: { 'content-type': 'application/json' } };
      } catch (error) {
        if (!(error instanceof GridError && ['UNKNOWN_TASK', 'INVALID_OPTION'].includes(error.code))) throw error;
        // While NATS is away no task can be found.
        return (await askBroker(grid))
          ? { status: 404, body: 'No such task is known.' }
          : { status: 503, body: NO_BROKER };
      }
    });
  }
}

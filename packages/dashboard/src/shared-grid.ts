import type { Grid } from 'rekindle';

export interface GridSource {
  open(): Promise<Grid>;
  release(grid: Grid): Promise<void>;
}

/** One connection for all who need the grid, which is open only while someone does. */
export class SharedGrid {
  readonly #source: GridSource;
  readonly #uses = new Set<Promise<unknown>>();
  #visit: { readonly grid: Promise<Grid>; users: number } | undefined;

  constructor(source: GridSource) {
    this.#source = source;
  }

  use<TResult>(work: (grid: Grid) => Promise<TResult>): Promise<TResult> {
    const use = this.#use(work).finally(() => this.#uses.delete(use));
    this.#uses.add(use);
    return use;
  }

  async idle(): Promise<void> {
    await Promise.allSettled(this.#uses);
  }

  async #use<TResult>(work: (grid: Grid) => Promise<TResult>): Promise<TResult> {
    const visit = this.#visit ?? { grid: this.#source.open(), users: 0 };
    this.#visit = visit;
    visit.users++;
    try {
      return await work(await visit.grid);
    } finally {
      if (--visit.users === 0) {
        this.#visit = undefined;
        await this.#source.release(await visit.grid);
      }
    }
  }
}

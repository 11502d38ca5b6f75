import type { Writable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import type { Grid, TaskReport } from 'rekindle';
import { Audience, serverSentEvent } from './audience.js';
import { BrokerCheck } from './broker-check.js';
import { Recorder } from './recorder.js';
import type { Frame } from './view.js';

/** With the time that origins get to answer, this makes two polls a second, as often as nodes report. */
const PAUSE_BETWEEN_POLLS = 500;

export interface GridSource {
  open(): Promise<Grid>;
  release(grid: Grid): Promise<void>;
}

/** Polls the grid once for all viewers, and only while there are any. */
export class Watcher {
  readonly audience = new Audience();
  readonly #source: GridSource;
  readonly #now: () => number;
  readonly #recorder = new Recorder();
  readonly #lookups = new Map<string, Promise<TaskReport | undefined>>();
  #grid: Grid | undefined;
  #status: Pick<Frame, 'grid' | 'fresh' | 'problem'> = { grid: undefined, fresh: false, problem: undefined };
  #watching: Promise<void> | undefined;
  #closed = false;

  constructor(source: GridSource, now: () => number) {
    this.#source = source;
    this.#now = now;
  }

  admit(viewer: Writable): void {
    this.audience.add(viewer);
    viewer.write(this.#frame());
    this.#watching ??= this.#watch();
  }

  /** A listed task with all its moves. Viewers who ask at the same time share one question. */
  async task(id: string): Promise<TaskReport | undefined> {
    if (!this.#grid || !this.#recorder.knows(id)) return undefined;
    const lookup =
      this.#lookups.get(id) ??
      this.#grid.admin
        .task(id)
        .catch(() => undefined)
        .finally(() => this.#lookups.delete(id));
    this.#lookups.set(id, lookup);
    return lookup;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#watching;
  }

  get #isWanted(): boolean {
    return !this.#closed && !this.audience.isEmpty;
  }

  async #watch(): Promise<void> {
    do {
      try {
        await this.#visit();
      } catch (error) {
        await this.#publish(error instanceof Error ? error.message : String(error));
      }
    } while (this.#isWanted);
    this.#status = { ...this.#status, fresh: false, problem: undefined };
    this.#watching = undefined;
  }

  async #visit(): Promise<void> {
    const grid = await this.#source.open();
    const broker = new BrokerCheck(grid);
    this.#grid = grid;
    try {
      while (this.#isWanted) {
        const isReachable = broker.isReachable(this.#now());
        const tasks = await grid.admin.tasks();
        if (isReachable) this.#recorder.record(this.#now(), grid.admin.nodes(), tasks);
        await this.#publish(isReachable ? undefined : 'The NATS server does not answer.', broker.gridName);
      }
    } finally {
      this.#grid = undefined;
      await this.#source.release(grid);
    }
  }

  async #publish(problem: string | undefined, grid = this.#status.grid): Promise<void> {
    this.#status = { grid, fresh: true, problem };
    this.audience.broadcast(this.#frame());
    if (this.#isWanted) await setTimeout(PAUSE_BETWEEN_POLLS);
  }

  #frame(): string {
    return serverSentEvent('frame', { ...this.#recorder.picture(), ...this.#status } satisfies Frame);
  }
}

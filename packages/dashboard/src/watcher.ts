import type { Writable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { type Grid, messageOf } from 'rekindle';
import { Audience, serverSentEvent } from './audience.js';
import { askBroker, NO_BROKER } from './broker-check.js';
import { Recorder } from './recorder.js';
import type { SharedGrid } from './shared-grid.js';
import type { Frame } from './view.js';

/** As often as nodes report. */
const POLL_INTERVAL = 500;
/** A poll that takes longer still leaves the grid some rest. */
const SHORTEST_PAUSE = 100;
/** Pages take a long silence for a lost dashboard, so they are sent a frame even while a poll is stuck. */
const KEEP_ALIVE = 4000;

/** Polls the grid once for all viewers, and only while there are any. */
export class Watcher {
  readonly audience = new Audience();
  readonly #grid: SharedGrid;
  readonly #now: () => number;
  readonly #recorder = new Recorder();
  #status: Pick<Frame, 'grid' | 'fresh' | 'problem'> = { grid: undefined, fresh: false, problem: undefined };
  #watching: Promise<void> | undefined;
  #closed = false;

  constructor(grid: SharedGrid, now: () => number) {
    this.#grid = grid;
    this.#now = now;
  }

  admit(viewer: Writable): void {
    this.audience.add(viewer);
    this.#broadcast();
    this.#watching ??= this.#watch();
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
        await this.#grid.use(async (grid) => {
          while (this.#isWanted) await this.#poll(grid);
        });
      } catch (error) {
        this.#publish(messageOf(error));
        if (this.#isWanted) await setTimeout(POLL_INTERVAL);
      }
    } while (this.#isWanted);
    this.#status = { ...this.#status, fresh: false, problem: undefined };
    this.#watching = undefined;
  }

  async #poll(grid: Grid): Promise<void> {
    const { admin } = grid;
    const began = this.#now();
    const keepAlive = setInterval(
      () => this.#publish(this.#status.problem ?? 'The grid is slow to answer.'),
      KEEP_ALIVE,
    );
    try {
      const [tasks, departures, metrics] = await Promise.all([
        admin.tasks(),
        admin.departures(),
        admin.metrics().catch(() => []),
      ]);
      const [now, nodes] = [this.#now(), admin.nodes()];
      // Last, so that answers which an outage has left empty are never recorded.
      const facts = await askBroker(grid);
      if (facts) this.#recorder.record(now, { tasks, departures, nodes, metrics });
      this.#publish(facts ? undefined : NO_BROKER, facts);
    } finally {
      clearInterval(keepAlive);
    }
    if (this.#isWanted) await setTimeout(Math.max(SHORTEST_PAUSE, began + POLL_INTERVAL - this.#now()));
  }

  #publish(problem: string | undefined, grid = this.#status.grid): void {
    this.#status = { grid, fresh: true, problem };
    this.#broadcast();
  }

  #broadcast(): void {
    const frame: Frame = { ...this.#recorder.picture(), ...this.#status };
    this.audience.broadcast(serverSentEvent('frame', frame), serverSentEvent('past', this.#recorder.past));
  }
}

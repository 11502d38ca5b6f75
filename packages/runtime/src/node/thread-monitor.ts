import type { Clock } from '@rekindle/core';
import { NO_BATCH } from '../ipc/watchdog-messages.js';
import type { Worker } from '../ipc/worker.js';
import { Alarm } from '../support/waiting.js';

export const PROBE_INTERVAL = 100;
/** An executor that has been blocked this long gets no new jobs, and gives back those that have not started. */
export const BLOCKED_AFTER = 200;
/** After this long, another executor stands in for it and the jobs that it holds up may move. */
export const STALLED_AFTER = 5000;

/** One unbroken stretch in which the same code has kept an executor's main thread. */
export interface Block {
  /** A batch's id, or `NO_BATCH` if the culprit is unknown. */
  readonly holder: number;
  readonly ms: number;
}

export interface ThreadListener {
  /** The batch to hold responsible for every block, if there is one. */
  readonly onlyBatch: number | undefined;
  hasBatches(): boolean;
  /** Called at each probe while the block lasts. */
  blocked(block: Block): void;
}

/**
 * Pings an executor's main thread while it has jobs. When the answer is late, it asks the watchdog
 * whose code is running, and keeps count of how long each batch has been held up by others.
 */
export class ThreadMonitor {
  readonly #worker: Pick<Worker, 'send' | 'ask'>;
  readonly #clock: Clock;
  readonly #listener: ThreadListener;
  readonly #alarm: Alarm;
  /** Set while a ping is unanswered. */
  #ping: { countedTo: number; isAsking: boolean; block?: Block } | undefined;
  #blockedMs = 0;
  readonly #blockedMsByHolder = new Map<number, number>();
  #waiters: (() => void)[] = [];

  constructor(worker: Pick<Worker, 'send' | 'ask'>, clock: Clock, listener: ThreadListener) {
    this.#worker = worker;
    this.#clock = clock;
    this.#listener = listener;
    this.#alarm = new Alarm(clock);
  }

  get block(): Block | undefined {
    return this.#ping?.block;
  }

  /** A running total of the time for which code other than this batch's has blocked the thread. */
  heldUpMs(batch: number): number {
    return this.#blockedMs === 0 ? 0 : this.#blockedMs - (this.#blockedMsByHolder.get(batch) ?? 0);
  }

  forget(batch: number): void {
    if (this.#blockedMs > 0) this.#blockedMsByHolder.delete(batch);
  }

  start(): void {
    if (!this.#alarm.isSet) this.#alarm.set(PROBE_INTERVAL, this.#tick);
  }

  stop(): void {
    this.#alarm.clear();
    this.#ping = undefined;
    this.#waiters = [];
  }

  /** Calls back once `heldUpMs` is up to date. */
  afterProbe(callback: () => void): void {
    this.#waiters.push(callback);
    if (!this.#ping) this.#tick();
  }

  ponged(): void {
    if (this.#ping?.block) this.#count(this.#ping.block.holder);
    this.#ping = undefined;
    this.#wakeWaiters();
  }

  readonly #tick = (): void => {
    const ping = this.#ping;
    if (!ping && !this.#listener.hasBatches()) return;
    this.#alarm.set(PROBE_INTERVAL, this.#tick);
    if (!ping) {
      this.#ping = { countedTo: this.#clock.now(), isAsking: false };
      this.#worker.send({ type: 'ping' });
    } else if (ping.isAsking) {
      // The watchdog is silent too: the whole process is stopped, or starved of CPU.
      this.#sampled(ping.block?.holder ?? NO_BATCH);
    } else {
      ping.isAsking = true;
      this.#worker.ask({}, ({ threadHolder }) => {
        ping.isAsking = false;
        if (ping === this.#ping) this.#sampled(threadHolder);
      });
    }
  };

  #sampled(seen: number): void {
    const holder = this.#listener.onlyBatch ?? seen;
    const ping = this.#ping;
    if (!ping) return;
    // A longer gap is the node's own pause, which says nothing about the executor.
    const ms = Math.min(this.#count(holder), 2 * PROBE_INTERVAL);
    ping.block = { holder, ms: ms + (ping.block?.holder === holder ? ping.block.ms : 0) };
    this.#listener.blocked(ping.block);
    this.#wakeWaiters();
  }

  #count(holder: number): number {
    const ping = this.#ping;
    if (!ping) return 0;
    const ms = this.#clock.now() - ping.countedTo;
    ping.countedTo += ms;
    this.#blockedMs += ms;
    this.#blockedMsByHolder.set(holder, (this.#blockedMsByHolder.get(holder) ?? 0) + ms);
    return ms;
  }

  #wakeWaiters(): void {
    for (const callback of this.#waiters.splice(0)) callback();
  }
}

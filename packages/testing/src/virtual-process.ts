import type { Clock } from '@rekindle/core';

/** Stands in for an operating-system process. All that would wake it passes through `run`, so it can freeze or die. */
export class VirtualProcess implements Clock {
  readonly parent: Clock;
  readonly #timers = new Set<{ handle?: unknown }>();
  #backlog: (() => void)[] | undefined;
  #isAlive = true;

  /** With another process as its `parent`, it freezes and dies with that one. */
  constructor(parent: Clock) {
    this.parent = parent;
  }

  get isAlive(): boolean {
    return this.#isAlive;
  }

  get pendingTimers(): number {
    return this.#timers.size;
  }

  now(): number {
    return this.parent.now();
  }

  setTimeout(callback: () => void, ms: number): unknown {
    const timer: { handle?: unknown } = {};
    if (!this.#isAlive) return timer;
    this.#timers.add(timer);
    timer.handle = this.parent.setTimeout(() => this.run(() => this.#timers.delete(timer) && callback()), ms);
    return timer;
  }

  clearTimeout(timer: unknown): void {
    const own = timer as { handle?: unknown };
    if (this.#timers.delete(own)) this.parent.clearTimeout(own.handle);
  }

  defer(callback: () => void): void {
    this.parent.defer(() => this.run(callback));
  }

  /** Runs `step` now, or after the thaw, or never. */
  run(step: () => void): void {
    if (this.#backlog) this.#backlog.push(step);
    else if (this.#isAlive) step();
  }

  freeze(): void {
    this.#backlog ??= [];
  }

  thaw(): void {
    const backlog = this.#backlog ?? [];
    this.#backlog = undefined;
    for (const step of backlog) this.run(step);
  }

  kill(): void {
    this.#isAlive = false;
    this.#backlog = undefined;
    for (const timer of this.#timers) this.clearTimeout(timer);
  }
}

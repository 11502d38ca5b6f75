/** Tasks of one kind may all be waiting for something, and must leave room for other kinds. */
const MOST_PER_KIND = 1024;

/** What the room depends on. */
export interface NodeLoadView {
  readonly slots: number;
  /** Whether it could start another job now. */
  isIdle(): boolean;
}

/**
 * How many queued tasks a node takes on. Few, so that the queue's order holds and other nodes get their share; more
 * while tasks finish quickly, to hide the trips to the store, and more while those that it has leave slots idle.
 */
export class AdoptionRoom {
  readonly #node: NodeLoadView;
  readonly #byKind = new Map<string, number>();
  #size = 0;
  #finishedNow = 0;
  #finishedBefore = 0;
  #forIdleSlots = 0;

  constructor(node: NodeLoadView) {
    this.#node = node;
  }

  /** For tasks that wait their turn. */
  get spare(): number {
    const recent = Math.max(this.#finishedNow, this.#finishedBefore);
    return 2 * this.#node.slots + 2 + Math.min(recent, MOST_PER_KIND / 4) + this.#forIdleSlots - this.#size;
  }

  spareFor(kind: string): number {
    return MOST_PER_KIND - (this.#byKind.get(kind) ?? 0);
  }

  take(kind: string, count = 1): void {
    this.#size += count;
    this.#byKind.set(kind, (this.#byKind.get(kind) ?? 0) + count);
  }

  give(kind: string, count = 1): void {
    this.#size -= count;
    this.#finishedNow += count;
    const left = (this.#byKind.get(kind) ?? 0) - count;
    if (left > 0) this.#byKind.set(kind, left);
    else this.#byKind.delete(kind);
  }

  /** Call it at a steady pace. `isSettling` says that some tasks have yet to send their first jobs. */
  review(isSettling: boolean): void {
    const isStuck = !isSettling && this.#node.isIdle() && this.spare <= 0 && this.#finishedNow === 0;
    if (isStuck) this.#forIdleSlots += Math.max(1 - this.spare, this.#size);
    else this.#forIdleSlots = Math.min(this.#node.isIdle() ? this.#forIdleSlots : this.#forIdleSlots >> 1, this.#size);
    this.#finishedBefore = this.#finishedNow;
    this.#finishedNow = 0;
  }
}

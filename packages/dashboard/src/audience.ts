import type { Writable } from 'node:stream';

const MOST_VIEWERS = 64;
/** About half a minute of polls. */
const MOST_FRAMES_SKIPPED = 60;

/** The open event streams. Every frame is whole, so a slow reader skips frames and nothing queues up for it. */
export class Audience {
  /** How many frames in a row each has skipped. */
  readonly #viewers = new Map<Writable, number>();

  get isEmpty(): boolean {
    return this.#viewers.size === 0;
  }

  get isFull(): boolean {
    return this.#viewers.size >= MOST_VIEWERS;
  }

  add(viewer: Writable): void {
    this.#viewers.set(viewer, 0);
    viewer.once('close', () => this.#viewers.delete(viewer));
  }

  broadcast(text: string): void {
    for (const [viewer, skipped] of this.#viewers) {
      const isBehind = viewer.writableNeedDrain;
      this.#viewers.set(viewer, isBehind ? skipped + 1 : 0);
      if (!isBehind) viewer.write(text);
      else if (skipped >= MOST_FRAMES_SKIPPED) viewer.destroy();
    }
  }
}

export function serverSentEvent(name: string, data: unknown): string {
  return `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`;
}

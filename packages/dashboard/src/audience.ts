import type { Writable } from 'node:stream';

const MOST_VIEWERS = 64;
/** About half a minute of polls. */
const MOST_FRAMES_SKIPPED = 60;

/** The open event streams. Every frame is whole, so a slow reader skips frames and nothing queues up for it. */
export class Audience {
  /** How many frames in a row each has skipped, and the `lasting` text that it has. */
  readonly #viewers = new Map<Writable, { skipped: number; lasting: string }>();

  get isEmpty(): boolean {
    return this.#viewers.size === 0;
  }

  get isFull(): boolean {
    return this.#viewers.size >= MOST_VIEWERS;
  }

  add(viewer: Writable): void {
    this.#viewers.set(viewer, { skipped: 0, lasting: '' });
    viewer.once('close', () => this.#viewers.delete(viewer));
  }

  /** `lasting` goes before the frame, to each viewer that has not had it. */
  broadcast(frame: string, lasting = ''): void {
    for (const [viewer, seat] of this.#viewers) {
      if (!viewer.writableNeedDrain) {
        viewer.write(seat.lasting === lasting ? frame : lasting + frame);
        Object.assign(seat, { skipped: 0, lasting });
      } else if (++seat.skipped > MOST_FRAMES_SKIPPED) viewer.destroy();
    }
  }
}

export function serverSentEvent(name: string, data: unknown): string {
  return `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`;
}

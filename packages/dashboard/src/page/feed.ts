import type { TaskRow } from '../view.js';
import type { Update } from './state.js';

const RETRY_AFTER = 1000;
/** A cut cable raises no error, so silence counts as one. */
const LONGEST_SILENCE = 10_000;
const STORY_INTERVAL = 1000;

/** The stream of frames. While it is closed, this page causes no polls. */
export class Feed {
  readonly #update: Update;
  #source: EventSource | undefined;
  #timer: number | undefined;
  #storyVersion = '';
  #storyBusy = false;

  constructor(update: Update) {
    this.#update = update;
  }

  open(): void {
    this.close();
    this.#source = new EventSource('events');
    this.#source.addEventListener('chart', ({ data }) => this.#update({ chart: JSON.parse(data) }));
    this.#source.addEventListener('frame', ({ data }) => {
      this.#after(LONGEST_SILENCE, this.#lost);
      this.#update({ link: 'live', frame: JSON.parse(data) });
    });
    this.#source.addEventListener('error', this.#lost);
    this.#after(LONGEST_SILENCE, this.#lost);
  }

  close(): void {
    this.#source?.close();
    window.clearTimeout(this.#timer);
  }

  /** Frames carry only recent moves, so a task's own are fetched, and again only when it has more. */
  async follow({ id, startedAt, progress, error }: TaskRow): Promise<void> {
    const version = [id, startedAt, progress.moves, progress.dropped, error?.code].join();
    const isEventful = progress.moves + progress.dropped > 0 || error !== undefined;
    if (!isEventful || this.#storyBusy || version === this.#storyVersion) return;
    this.#storyBusy = true;
    try {
      const response = await fetch(`task?${new URLSearchParams({ id })}`);
      if (!response.ok) return;
      this.#update({ story: await response.json() });
      this.#storyVersion = version;
    } catch {
      // The stream reports a lost server, and its next frame tries again.
    } finally {
      window.setTimeout(() => {
        this.#storyBusy = false;
      }, STORY_INTERVAL);
    }
  }

  readonly #lost = (): void => {
    this.close();
    this.#after(RETRY_AFTER, () => this.open());
    this.#update({ link: 'lost' });
  };

  #after(ms: number, callback: () => void): void {
    window.clearTimeout(this.#timer);
    this.#timer = window.setTimeout(callback, ms);
  }
}

import type { PageState, Update } from './state.js';

const RETRY_AFTER = 1000;
/** A cut cable raises no error, so silence counts as one. */
const LONGEST_SILENCE = 10_000;
const STATUS_PATIENCE = 2000;

/** An `EventSource` does not say why it failed. */
async function whyLost(): Promise<PageState['link']> {
  try {
    const response = await fetch('status', { signal: AbortSignal.timeout(STATUS_PATIENCE) });
    if (response.status === 401) return 'refused';
    return (await response.text()) === 'full' ? 'full' : 'lost';
  } catch {
    return 'lost';
  }
}

/** The stream of frames. While it is closed, this page causes no polls. */
export class Feed {
  readonly #update: Update;
  #source: EventSource | undefined;
  #timer: number | undefined;

  constructor(update: Update) {
    this.#update = update;
  }

  open(): void {
    this.close();
    const source = new EventSource('events');
    // These come just before a frame, and are shown with it.
    let news: Partial<PageState> = {};
    for (const name of ['chart', 'past'] as const) {
      source.addEventListener(name, ({ data }) => {
        news = { ...news, [name]: JSON.parse(data) };
      });
    }
    source.addEventListener('frame', ({ data }) => {
      this.#after(LONGEST_SILENCE, this.#lost);
      this.#update({ ...news, link: 'live', frame: JSON.parse(data) });
    });
    source.addEventListener('error', this.#lost);
    this.#source = source;
    this.#after(LONGEST_SILENCE, this.#lost);
  }

  close(): void {
    this.#source?.close();
    this.#source = undefined;
    window.clearTimeout(this.#timer);
  }

  readonly #lost = async (): Promise<void> => {
    const source = this.#source;
    source?.close();
    window.clearTimeout(this.#timer);
    const link = await whyLost();
    if (source !== this.#source) return;
    this.#after(RETRY_AFTER, () => this.open());
    this.#update({ link });
  };

  #after(ms: number, callback: () => void): void {
    window.clearTimeout(this.#timer);
    this.#timer = window.setTimeout(callback, ms);
  }
}

import type { Detail } from '../view.js';
import {
  isCurrent,
  isSame,
  type Lookup,
  type PageState,
  rowOf,
  shownChoice,
  type TaskChoice,
  type Update,
} from './state.js';

const INTERVAL = 1000;
/** A lookup that is slow, as for a large tree of subtasks, is repeated less often. */
const REST_PER_MS = 3;

async function look(choice: TaskChoice, earlier: Detail | undefined, signal: AbortSignal): Promise<Lookup> {
  try {
    const response = await fetch(`task?${new URLSearchParams({ id: choice.id, run: choice.run ?? '' })}`, { signal });
    if (response.ok) return { choice, detail: await response.json() };
    return { choice, detail: earlier, failure: response.status === 404 ? 'unknown' : 'unreachable' };
  } catch {
    return { choice, detail: earlier, failure: 'unreachable' };
  }
}

/** Fetches the shown task in full: at once when it is chosen, even while paused, and again for as long as it changes. */
export class Follower {
  readonly #update: Update;
  #asked: { readonly choice: TaskChoice; readonly job: string | undefined; readonly version: string } | undefined;
  #request: AbortController | undefined;
  #restsUntil = 0;

  constructor(update: Update) {
    this.#update = update;
  }

  follow(page: PageState): void {
    const choice = shownChoice(page);
    if (!choice) return;
    const row = rowOf(page, choice);
    const version = [row?.run, row?.state, row?.progress.completed].join();
    const asked = this.#asked;
    const { job } = page.address;
    // A newly chosen job may have moved since its task was fetched.
    const isNew = !asked || !isSame(asked.choice, choice) || asked.job !== job;
    const lookup = isSame(page.lookup?.choice, choice) ? page.lookup : undefined;
    if (!isNew) {
      const mayChange =
        lookup?.failure === 'unreachable' || (lookup?.detail && lookup.detail.task.endedAt === undefined);
      const isDue = version !== asked.version || (mayChange && lookup?.failure !== 'unknown');
      if (!isDue || !isCurrent(page) || this.#request || performance.now() < this.#restsUntil) return;
    }
    this.#request?.abort();
    const request = new AbortController();
    this.#request = request;
    this.#asked = { choice, job, version };
    const began = performance.now();
    void look(choice, lookup?.detail, request.signal).then((found) => {
      if (request.signal.aborted) return;
      this.#request = undefined;
      this.#restsUntil = began + Math.max(INTERVAL, REST_PER_MS * (performance.now() - began));
      this.#update({ lookup: found });
    });
  }
}

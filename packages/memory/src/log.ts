import type { StoreEntry } from '@rekindle/protocol';

interface Link {
  readonly entry: StoreEntry;
  previous: Link | undefined;
  next: Link | undefined;
}

/** Entries in order of revision. A linked list, so that removing any of them costs the same at any length. */
export class Log {
  readonly #links = new Map<number, Link>();
  #first: Link | undefined;
  #last: Link | undefined;

  get size(): number {
    return this.#links.size;
  }

  get last(): StoreEntry | undefined {
    return this.#last?.entry;
  }

  get(revision: number): StoreEntry | undefined {
    return this.#links.get(revision)?.entry;
  }

  push(entry: StoreEntry): void {
    const link: Link = { entry, previous: this.#last, next: undefined };
    if (this.#last) this.#last.next = link;
    else this.#first = link;
    this.#last = link;
    this.#links.set(entry.revision, link);
  }

  next(after: number): StoreEntry | undefined {
    const known = this.#links.get(after);
    if (known) return known.next?.entry;
    if (!this.#first || after < this.#first.entry.revision) return this.#first?.entry;
    let found: Link | undefined;
    for (let link = this.#last; link && link.entry.revision > after; link = link.previous) found = link;
    return found?.entry;
  }

  /** The entry before the one with `revision`. */
  previous(revision: number): StoreEntry | undefined {
    return this.#links.get(revision)?.previous?.entry;
  }

  remove(revision: number): void {
    const link = this.#links.get(revision);
    if (!link) return;
    this.#links.delete(revision);
    if (link.previous) link.previous.next = link.next;
    else this.#first = link.next;
    if (link.next) link.next.previous = link.previous;
    else this.#last = link.previous;
  }
}

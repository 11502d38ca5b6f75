import type { Roster } from '../membership/roster.js';

type Nodes = Pick<Roster, 'get'>;

/** The ids of the nodes that may hold a task's attempts. The journal lists them, so that a new owner knows whom to ask. */
export class Holders {
  readonly #nodes: Nodes;
  readonly #ids: Set<string>;
  /** Those that the journal has, and that no record on its way there leaves out. */
  #stored: readonly string[] = [];
  #hasLostOne = false;

  constructor(nodes: Nodes, ids: readonly string[] | undefined) {
    this.#nodes = nodes;
    this.#ids = new Set(ids);
  }

  /** Whether any has left or is leaving, and so may have stored outcomes. */
  get haveLeft(): boolean {
    return this.#hasLostOne || this.all().some((id) => !this.#nodes.get(id)?.isLive);
  }

  all(): string[] {
    return [...this.#ids];
  }

  add(id: string): void {
    this.#ids.add(id);
  }

  isStored(id: string): boolean {
    return this.#stored.includes(id);
  }

  stored(ids: readonly string[]): void {
    this.#stored = ids.filter((id) => this.#ids.has(id));
  }

  removeDeparted(): void {
    for (const id of this.#ids) if (!this.#nodes.get(id)) this.#hasLostOne = this.#ids.delete(id);
    this.stored(this.#stored);
  }
}

import type { GridFlags, NodeFlags } from '../flags.js';
import { say } from '../status-line.js';
import { Child } from './children.js';

/** The nodes of `rekindle dev`. A reload replaces them only once their successors serve. */
export class Fleet {
  readonly #module: string;
  readonly #plans: readonly (GridFlags & NodeFlags)[];
  readonly #children = new Set<Child>();
  #serving: Child[] = [];
  #starting: Child[] = [];
  #hasLoaded = false;
  #stopped = false;

  constructor(module: string, plans: readonly (GridFlags & NodeFlags)[]) {
    this.#module = module;
    this.#plans = plans;
  }

  async reload(): Promise<void> {
    if (this.#stopped) return;
    // An earlier edit may never finish loading.
    for (const child of this.#starting) void child.stop();
    const fresh: Child[] = [];
    this.#starting = fresh;
    const isLatest = (): boolean => this.#starting === fresh && !this.#stopped;
    // One at a time, so that a broken module is reported once.
    for (const flags of this.#plans) {
      const child = this.#newChild();
      fresh.push(child);
      void child.exited.then(() => {
        if (this.#stopped || !this.#serving.includes(child)) return;
        say(`${flags.name} (pid ${child.pid}) has ended. Change ${this.#module} to start a full set of nodes.`);
      });
      const ready = await child.start({ module: this.#module, flags });
      if (!isLatest()) return;
      if (ready) continue;
      for (const started of fresh) void started.stop();
      say(
        `${this.#hasLoaded ? 'The last working code is still served.' : 'No node is running.'} Waiting for a change.`,
      );
      return;
    }
    const old = this.#serving;
    const verb = this.#hasLoaded ? 'Reloaded' : 'Serving';
    this.#serving = fresh;
    this.#starting = [];
    this.#hasLoaded = true;
    await Promise.all(old.map((child) => child.drain()));
    say(
      `${verb} ${this.#module} on ${fresh.map(({ pid }, at) => `${this.#plans[at]?.name} (pid ${pid})`).join(', ')}.`,
    );
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all([...this.#children].map((child) => child.stop()));
  }

  #newChild(): Child {
    const child = new Child();
    this.#children.add(child);
    void child.exited.then(() => this.#children.delete(child));
    return child;
  }
}

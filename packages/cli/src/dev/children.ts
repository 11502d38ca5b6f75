import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import type { Role } from './child.js';

/** A process that `rekindle dev` started. It explains its own failures on stderr. */
export class Child {
  readonly exited: Promise<undefined>;
  readonly #process: ChildProcess;

  constructor() {
    // A process group of its own, so that Ctrl-C does not end the broker before the nodes.
    this.#process = fork(String(process.argv[1]), ['dev-child'], {
      execArgv: [],
      detached: true,
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    });
    this.exited = new Promise((resolve) => {
      for (const event of ['exit', 'error']) this.#process.once(event, () => resolve(undefined));
    });
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  /** Gives what the child says once it is ready, or `undefined` if it failed. */
  async start(role: Role): Promise<string | undefined> {
    await this.#nextMessage();
    return this.#ask(role);
  }

  /** Resolves once the node takes no more jobs. */
  async drain(): Promise<void> {
    await this.#ask('drain');
  }

  stop(): Promise<void> {
    if (this.#process.connected) this.#process.disconnect();
    return this.exited;
  }

  #ask(message: Role | 'drain'): Promise<string | undefined> {
    this.#process.send(message, () => {});
    return this.#nextMessage();
  }

  #nextMessage(): Promise<string | undefined> {
    const heard = once(this.#process, 'message').then(
      ([message]) => String(message),
      () => undefined,
    );
    return Promise.race([heard, this.exited]);
  }
}

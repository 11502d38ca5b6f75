import type { CheckpointScope, CheckpointSpi } from '@rekindle/core';
import { type MessageOf, type Sealed, sealedFromBytes, sealedToBytes, type ToOrigin } from '@rekindle/protocol';
import { checkpointRefused } from '../membership/remote-node.js';
import { ignore } from '../support/waiting.js';

type CheckpointRequest = Pick<MessageOf<ToOrigin, 'checkpoint'>, 'action' | 'key' | 'value'>;

/** One run's checkpoints. */
export class RunCheckpoints {
  readonly #spi: CheckpointSpi;
  readonly #scope: CheckpointScope;
  readonly #maySave: (() => Promise<boolean>) | undefined;
  /** Each job's latest request, so that a new attempt's load follows the old one's last save. */
  readonly #latest = new Map<number, Promise<void>>();
  #cleared: Promise<void> | undefined;

  constructor(spi: CheckpointSpi, scope: CheckpointScope, maySave?: () => Promise<boolean>) {
    this.#spi = spi;
    this.#scope = scope;
    this.#maySave = maySave;
  }

  perform(index: number, request: CheckpointRequest): Promise<Sealed> {
    const work = (this.#latest.get(index) ?? Promise.resolve()).then(() => this.#perform(index, request));
    const settled = work.then(ignore, ignore).then(() => {
      if (this.#latest.get(index) === settled) this.#latest.delete(index);
    });
    this.#latest.set(index, settled);
    return work;
  }

  /** Waits for the saves that are under way, and removes all. */
  clear(): Promise<void> {
    this.#cleared ??= Promise.all(this.#latest.values()).then(() => this.#spi.clear(this.#scope));
    return this.#cleared;
  }

  async #perform(index: number, { action, key, value }: CheckpointRequest): Promise<Sealed> {
    if (action === 'load') {
      const bytes = await this.#spi.load(this.#scope, index, key);
      return bytes ? sealedFromBytes(bytes) : undefined;
    }
    if (this.#maySave && !(await this.#maySave())) throw checkpointRefused();
    await this.#spi.save(this.#scope, index, key, sealedToBytes(value));
    return undefined;
  }
}

import type { Peer } from '../peer/peer.js';
import { sweepLedgers } from './ledger.js';

const TICKS_PER_SWEEP = 60;
const KEYS_PER_SWEEP = 50;

/** A node's part in removing the ledgers of keys that are no longer used. Their last origin has usually exited by then. */
export class LedgerSweeper {
  readonly #peer: Pick<Peer, 'world'>;
  /** False until a job with a limit has come, since other grids may have no store. */
  #mayHaveWork = false;
  #isSweeping = false;
  #ticks = 0;

  constructor(peer: Pick<Peer, 'world' | 'detector'>) {
    this.#peer = peer;
    peer.detector.onTick(() => {
      if (this.#mayHaveWork && ++this.#ticks % TICKS_PER_SWEEP === 0 && !this.#isSweeping) void this.#sweep();
    });
  }

  limitWasUsed(): void {
    this.#mayHaveWork = true;
  }

  async #sweep(): Promise<void> {
    const { world } = this.#peer;
    this.#isSweeping = true;
    this.#mayHaveWork = false;
    const someRemain = await sweepLedgers(world, KEYS_PER_SWEEP, world.random()).catch(() => true);
    this.#mayHaveWork ||= someRemain;
    this.#isSweeping = false;
  }
}

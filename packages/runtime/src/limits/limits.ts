import type { ConcurrencyLimit, RateLimit, TaskOptions } from '@rekindle/core';
import type { Peer } from '../peer/peer.js';
import { ignore } from '../support/waiting.js';
import { type HolderHost, KeyHolder } from './key-holder.js';
import { sweepLedgers } from './ledger.js';
import type { LimitKind } from './records.js';
import { type Leg, type LimitedRun, RunPermits } from './run-permits.js';

const SWEEP_EVERY = 60_000;
/** More are looked at than are left behind, so that they cannot pile up. */
const KEYS_SWEPT_FOR_EACH_USED = 4;

export interface LimitsHost extends HolderHost {
  readonly peer: Peer;
}

/** The limits that an origin's runs have. Until one has any, it does nothing. */
export class Limits {
  readonly #host: LimitsHost;
  readonly #byKey = new Map<string, KeyHolder>();
  /** With those that have retired, and have yet to store that. */
  readonly #holders = new Set<KeyHolder>();
  #isListening = false;
  #keysSinceSweep = 0;
  #nextSweepAt = 0;

  constructor(host: LimitsHost) {
    this.#host = host;
  }

  /** Throws if a running task has another limit for one of its keys. */
  permitsFor(run: LimitedRun, { concurrencyLimit, rateLimit }: TaskOptions): RunPermits {
    const legOf = (kind: LimitKind, { key, jobs, per = 0 }: ConcurrencyLimit & Partial<RateLimit>): Leg => {
      const holder = this.#holderOf(key);
      return { holder, pool: holder.poolFor(kind, { jobs, per }) };
    };
    const concurrency = concurrencyLimit && legOf('concurrencyLimit', concurrencyLimit);
    return new RunPermits(run, this.#host.peer.world.clock, concurrency, rateLimit && legOf('rateLimit', rateLimit));
  }

  /** Gives up its shares, so that others need not wait for its leases to end. */
  retire(): Promise<unknown> {
    return Promise.all(Array.from(this.#holders, (holder) => holder.retire()));
  }

  close(): void {
    for (const holder of this.#holders) holder.end();
  }

  #holderOf(key: string): KeyHolder {
    const current = this.#byKey.get(key);
    if (current && !current.isRetired) return current;
    if (!this.#isListening) this.#listen();
    const holder = new KeyHolder(this.#host, key);
    this.#byKey.set(key, holder);
    this.#holders.add(holder);
    this.#keysSinceSweep++;
    return holder;
  }

  #listen(): void {
    const { peer } = this.#host;
    this.#isListening = true;
    peer.on('limit-changed', ({ key }) => this.#byKey.get(key)?.ledgerChanged());
    peer.on('attempts-counted', ({ key, holder, count }, nodeId) =>
      this.#byKey.get(key)?.attemptsCounted(holder, nodeId, count),
    );
    peer.detector.onTick(() => this.#tick());
  }

  #tick(): void {
    for (const holder of this.#holders) {
      if (!holder.hasEnded) holder.tick();
      else if (this.#holders.delete(holder) && this.#byKey.get(holder.key) === holder) this.#byKey.delete(holder.key);
    }
    const { world } = this.#host.peer;
    if (this.#keysSinceSweep === 0 || world.clock.now() < this.#nextSweepAt) return;
    sweepLedgers(world, KEYS_SWEPT_FOR_EACH_USED * this.#keysSinceSweep, world.random()).catch(ignore);
    this.#keysSinceSweep = 0;
    this.#nextSweepAt = world.clock.now() + SWEEP_EVERY;
  }
}

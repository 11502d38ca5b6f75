import type { Clock } from '@rekindle/core';
import {
  decodeRecord,
  encodeRecord,
  refuseUnknownFormat,
  STORE_FORMAT_VERSION,
  type Store,
  toToken,
} from '@rekindle/protocol';
import { ignore } from '../support/waiting.js';
import { coarsened, countOf } from './cooling.js';
import { OtherHolder } from './other-holder.js';
import { type Holder, type LedgerRecord, NO_CLAIM } from './records.js';

const PREFIX = 'limit';
const TRIM_EVERY = 16;
/** Past this many entries of holders that have gone, they are merged into one. */
const MOST_REMAINS = 16;
/** An attempt's owner renews the record, so no attempt is left under a key that nobody has written for this long. */
const ABANDONED_AFTER = 86_400_000;
const EMPTY: LedgerRecord = { serial: 0, holders: [] };

export interface LedgerPorts {
  readonly store: Store;
  readonly clock: Clock;
}

function encode(record: LedgerRecord): Uint8Array {
  return Buffer.concat([Uint8Array.of(STORE_FORMAT_VERSION), encodeRecord(record)]);
}

function decode(data: Uint8Array, storeKey: string): LedgerRecord {
  refuseUnknownFormat(data[0], storeKey);
  return decodeRecord(data.subarray(1), data[0] as number) as LedgerRecord;
}

/** A key's record in the store, as one holder last saw it. A write succeeds only if nobody else has written since. */
export class Ledger {
  others: readonly OtherHolder[] = [];
  readonly #ports: LedgerPorts;
  readonly #storeKey: string;
  readonly #ownId: string;
  /** Entries that this holder has yet to store beside its own. */
  #added: OtherHolder[] = [];
  #revision: number | undefined;
  #serial = 0;
  #hasRead = false;

  constructor(ports: LedgerPorts, key: string, ownId: string) {
    this.#ports = ports;
    this.#storeKey = `${PREFIX}.${toToken(key)}`;
    this.#ownId = ownId;
  }

  /** Whether nobody else is expected to have written. */
  get isCurrent(): boolean {
    return this.#revision !== undefined && this.rivals.length === 0;
  }

  /** The entries of the others that hold a lease. */
  get rivals(): Holder[] {
    return this.others.flatMap(({ hasLease, entry }) => (hasLease ? entry : []));
  }

  get hasAdditions(): boolean {
    return this.#added.length > 0;
  }

  doubt(): void {
    this.#revision = undefined;
  }

  add(entry: Holder): void {
    const added = new OtherHolder(entry, this.#ports.clock);
    this.#added.push(added);
    this.others = [...this.others, added];
  }

  async read(storeTime: number): Promise<void> {
    const { store, clock } = this.#ports;
    const stored = await store.last('lasting', this.#storeKey);
    const { serial, holders } = stored ? decode(stored.data, this.#storeKey) : EMPTY;
    const known = new Map(this.others.map((other) => [other.entry.id, other]));
    const read = holders
      .filter(({ id }) => id !== this.#ownId)
      .map((entry) => {
        const before = known.get(entry.id);
        if (before?.entry.version === entry.version) return before;
        return new OtherHolder(entry, clock, before, this.#hasRead ? undefined : storeTime);
      });
    this.others = [...new Set([...read, ...this.#added])];
    this.#revision = stored?.revision ?? 0;
    this.#serial = serial;
    this.#hasRead = true;
  }

  /** Stores `own` with what is left of the others, and says whether it could. */
  async write(own: Holder): Promise<boolean> {
    const { store, clock } = this.#ports;
    const after = this.#revision;
    if (after === undefined) return false;
    const others = this.#remainingBeside(own);
    const isSpent = new OtherHolder(own, clock).isSpent;
    const holders = [...others.map(({ entry }) => entry), ...(isSpent ? [] : [own])];
    const record: LedgerRecord = { serial: this.#serial + 1, holders };
    // After a failure, the write may or may not have happened.
    this.doubt();
    this.#revision = await store.append('lasting', this.#storeKey, encode(record), after);
    if (this.#revision === undefined) return false;
    this.others = others;
    this.#added = [];
    this.#serial = record.serial;
    if (holders.length === 0) await store.trim('lasting', this.#storeKey, this.#revision + 1);
    else if (record.serial % TRIM_EVERY === 0) store.trim('lasting', this.#storeKey, this.#revision).catch(ignore);
    return true;
  }

  #remainingBeside({ id, origin, version, writtenAt }: Holder): OtherHolder[] {
    const remaining = this.others.filter((other) => other.hasLease || !other.isSpent);
    const remains = remaining.filter(({ hasLease, running }) => !hasLease && running === 0);
    if (remains.length <= MOST_REMAINS) return remaining;
    const cooling = coarsened(remains.flatMap((other) => other.cooling));
    const holdMs = Math.max(...remains.map((other) => other.holdMs));
    const rateLimit = { ...NO_CLAIM, share: countOf(cooling), cooling };
    const merged = { id: `${id}/${version}`, origin, version, writtenAt, leaseMs: 0, holdMs, rateLimit };
    return [...remaining.filter((other) => !remains.includes(other)), new OtherHolder(merged, this.#ports.clock)];
  }
}

/**
 * The last holder of a rate limit leaves a record behind, as does one that dies. This looks at up to `most` keys,
 * removes the spent ones, and says whether any record remains.
 */
export async function sweepLedgers({ store, clock }: LedgerPorts, most: number, chance: number): Promise<boolean> {
  const keys = await store.keys('lasting', PREFIX);
  const from = Math.floor(chance * keys.length);
  let remaining = keys.length;
  for (const key of [...keys.slice(from), ...keys.slice(0, from)].slice(0, most)) {
    const [storeTime, stored] = await Promise.all([store.now(), store.last('lasting', key)]);
    if (!stored) continue;
    const holders = decode(stored.data, key).holders.map(
      (entry) => new OtherHolder(entry, clock, undefined, storeTime),
    );
    const isAbandoned = holders.every(({ entry }) => storeTime - entry.writtenAt > ABANDONED_AFTER);
    if (isAbandoned) for (const holder of holders) holder.running = 0;
    if (!holders.every(({ isSpent }) => isSpent)) continue;
    await store.trim('lasting', key, stored.revision + 1);
    remaining--;
  }
  return remaining > 0;
}

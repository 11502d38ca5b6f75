import { hash } from 'node:crypto';
import type { ServedTask } from '@rekindle/core';
import {
  decodeRecord,
  encodeRecord,
  fromToken,
  refuseUnknownFormat,
  STORE_FORMAT_VERSION,
  type Store,
  type StoreEntry,
  toToken,
} from '@rekindle/protocol';
import { packDrafts, unpackDrafts } from './packed-drafts.js';
import type { DraftRecord, QueueRecord, SpecRecord, StatusRecord, VersionChoice } from './records.js';

/*
 * Every stored task has an entry in one lane of the store's queue: a `waiting` lane until a node takes it, its host's
 * `owned` lane while it has an owner, and the `kept` lane after it has failed. Nobody takes from an `owned` lane while
 * that host lives, so when it dies its tasks are already queued. An entry may be stale or repeated: the journal decides.
 */

const ROOT = 'tasks';
export const KEPT_LANE = `${ROOT}.kept`;
/** An entry that was taken and not settled in this time is handed out again. All nodes must agree on it. */
export const LEASE = 5000;

export interface Lane {
  readonly key: string;
  readonly size: number;
  /** The same for tasks that the same nodes can run: it covers their name, version and SPIs. */
  readonly kind: string;
  readonly name: string;
  readonly version: VersionChoice;
  /** Set for an `owned` lane. */
  readonly host: string | undefined;
  readonly priority: number;
}

export interface QueuedTask extends Omit<QueueRecord, 'drafts'> {
  readonly drafts: readonly DraftRecord[] | undefined;
  readonly revision: number;
}

export interface TakenTask extends QueuedTask {
  readonly receipt: string;
}

export function versionOf(spec: Pick<SpecRecord, 'version'>, status: StatusRecord | undefined): VersionChoice {
  return status?.version ?? { version: spec.version };
}

export function isServedBy({ name, version }: Pick<Lane, 'name' | 'version'>, served: ServedTask): boolean {
  return served.name === name && (version === 'any' || version.version === served.version);
}

const printsOfSpis = new WeakMap<object, string>();

function printOf(spis: SpecRecord['spis'] = {}): string {
  const print = printsOfSpis.get(spis) ?? hash('sha1', JSON.stringify(spis)).slice(0, 8);
  printsOfSpis.set(spis, print);
  return print;
}

function kindOf({ name, spis }: SpecRecord, choice: VersionChoice): string {
  const version = choice === 'any' ? choice : choice.version === undefined ? 'none' : `v${toToken(choice.version)}`;
  return `${toToken(name)}.${version}.${printOf(spis)}`;
}

export function waitingLane(spec: SpecRecord, version: VersionChoice): string {
  return `${ROOT}.waiting.${toToken(String(spec.options.priority ?? 0))}.${kindOf(spec, version)}`;
}

export function ownedLane(spec: SpecRecord, version: VersionChoice, host: string): string {
  return `${ROOT}.owned.${host}.${kindOf(spec, version)}`;
}

export function parseLane(key: string, size: number): Lane {
  const [, type, hostOrPriority = '', ...kind] = key.split('.');
  const [name = '', version = ''] = kind;
  return {
    key,
    size,
    kind: kind.join('.'),
    name: fromToken(name),
    version: version === 'any' ? version : { version: version === 'none' ? undefined : fromToken(version.slice(1)) },
    host: type === 'owned' ? hostOrPriority : undefined,
    priority: type === 'owned' ? 0 : Number(fromToken(hostOrPriority)),
  };
}

function formatEntry(record: QueueRecord): Uint8Array {
  return Buffer.concat([Uint8Array.of(STORE_FORMAT_VERSION), encodeRecord(record)]);
}

function parseEntry(key: string, { revision, data }: StoreEntry): QueuedTask {
  refuseUnknownFormat(data[0], key);
  const { drafts, ...record } = decodeRecord(data.subarray(1), data[0] as number) as QueueRecord;
  return { revision, drafts: drafts && unpackDrafts(drafts), ...record };
}

/** The store's queue of durable tasks. */
export class TaskQueue {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  add(lane: string, record: QueueRecord): Promise<number> {
    return this.#store.enqueue(lane, formatEntry(record));
  }

  /** `undefined` if they do not fit one entry. */
  addDrafts(lane: string, drafts: readonly DraftRecord[]): Promise<number> | undefined {
    const data = formatEntry({ id: (drafts[0] as DraftRecord).id, drafts: packDrafts(drafts) });
    return data.length <= this.#store.maxEntryBytes ? this.#store.enqueue(lane, data) : undefined;
  }

  remove(revision: number): Promise<void> {
    return this.#store.remove('queue', revision);
  }

  /** The `waiting` and `owned` lanes that hold entries, and how many the `kept` lane holds. */
  async survey(): Promise<{ lanes: Lane[]; kept: number }> {
    const { [KEPT_LANE]: kept = 0, ...open } = await this.#store.counts('queue', ROOT);
    return { lanes: Object.entries(open).map(([key, size]) => parseLane(key, size)), kept };
  }

  /** The lane's oldest entry after `revision`, which stays where it is. */
  async peek(lane: string, revision = 0): Promise<QueuedTask | undefined> {
    const entry = await this.#store.next('queue', lane, revision);
    return entry && parseEntry(lane, entry);
  }

  async take(lane: string, most: number): Promise<TakenTask[]> {
    const entries = await this.#store.take(lane, most, LEASE);
    return entries.map((entry) => ({ ...parseEntry(lane, entry), receipt: entry.receipt }));
  }

  settle({ receipt }: TakenTask, outcome: 'done' | 'again'): Promise<void> {
    return this.#store.settle(receipt, outcome);
  }
}

import { type Chunk, chunk, Reassembler } from './chunks.js';
import { decodeRecord, encodeRecord, refuseUnknownFormat, STORE_FORMAT_VERSION } from './codec/records.js';
import type { Store, StoreArea, StoreEntry } from './store.js';

const AT = { offset: 1, total: 5 } as const;
const HEADER_BYTES = 9;
/** Up to this many entries, one call for each costs less than one bulk read or one `trim`. */
const FEW_ENTRIES = 4;
/** Up to this size, fetching an entry again costs less than searching for one after it. */
const SMALL_ENTRY_BYTES = 16 * 1024;

export interface StoredRecord<TRecord> {
  readonly record: TRecord;
  /** Where the record starts, for `trim`. */
  readonly revision: number;
}

/**
 * A log of records of any size. A record that its writer did not finish is never read, and an
 * append succeeds only if this object has seen everything before it.
 */
export class RecordLog<TRecord> {
  readonly #store: Store;
  readonly #area: StoreArea;
  readonly #key: string;
  readonly #incoming = new Reassembler();
  #revision = 0;
  #recordStart = 0;
  #endsMidRecord = false;
  #endsOnSmallEntry = false;
  /** Those of all entries up to `#revision`, while they are few and none was skipped. */
  #revisions: number[] | undefined = [];

  constructor(store: Store, area: StoreArea, key: string) {
    this.#store = store;
    this.#area = area;
    this.#key = key;
  }

  /** The last entry that this object has read or written. */
  get revision(): number {
    return this.#revision;
  }

  /** Whether that entry is part of a record whose writer is still at work, or has died. */
  get endsMidRecord(): boolean {
    return this.#endsMidRecord;
  }

  /** Whether an append would succeed now. */
  async isUpToDate(): Promise<boolean> {
    return (await this.#store.last(this.#area, this.#key))?.revision === this.#revision;
  }

  /** The records that this object has not yet read or written. */
  async read(): Promise<StoredRecord<TRecord>[]> {
    const records: StoredRecord<TRecord>[] = [];
    let end: number | undefined;
    for (let calls = 0; ; calls++) {
      // To find that nothing follows an entry, NATS 2.9 scans other logs' entries. `last` is a look-up.
      if (this.#endsOnSmallEntry) end ??= (await this.#store.last(this.#area, this.#key))?.revision ?? 0;
      if (end !== undefined && this.#revision >= end) return records;
      const entries = await this.#following(calls >= FEW_ENTRIES);
      if (entries.length === 0) return records;
      for (const entry of entries) {
        const record = this.#accept(entry);
        if (record) records.push(record);
      }
    }
  }

  /**
   * The newest whole record, even if this object has seen it before. Afterwards the object is at the log's end,
   * as after `read`. It takes one call if the record is a single entry.
   */
  async last(): Promise<StoredRecord<TRecord> | undefined> {
    const entry = await this.#store.last(this.#area, this.#key);
    const piece = entry && this.#parse(entry.data);
    if (entry && piece?.bytes.length === piece?.total) {
      if (entry.revision !== this.#revision) this.#revisions = undefined;
      return this.#accept(entry);
    }
    this.#rewind();
    return entry && (await this.read()).at(-1);
  }

  /** Gives the record's revision, or `undefined` if another writer got in first. */
  async append(record: TRecord): Promise<number | undefined> {
    let start: number | undefined;
    for (const piece of chunk(encodeRecord(record), this.#store.maxEntryBytes - HEADER_BYTES)) {
      const data = format(piece);
      const revision =
        (await this.#store.append(this.#area, this.#key, data, this.#revision)) ?? (await this.#find(data));
      if (revision === undefined) return undefined;
      this.#advance(revision, data);
      this.#endsMidRecord = piece.offset + piece.bytes.length < piece.total;
      start ??= revision;
    }
    return start;
  }

  /** Removes what comes before `revision`, or everything. */
  async trim(revision?: number): Promise<void> {
    await this.#store.trim(this.#area, this.#key, revision);
    this.#revisions = this.#revisions?.filter((kept) => revision !== undefined && kept >= revision);
  }

  /** Removes the entries up to the last that this object has read or written, and starts again as an empty log. */
  async clear(): Promise<void> {
    if (this.#revisions) for (const revision of this.#revisions) await this.#store.remove(this.#area, revision);
    else await this.trim(this.#revision + 1);
    this.#rewind();
  }

  #rewind(): void {
    this.#revision = 0;
    this.#revisions = [];
    this.#endsMidRecord = false;
    this.#endsOnSmallEntry = false;
  }

  #advance(revision: number, data: Uint8Array): void {
    if (this.#revisions?.length === FEW_ENTRIES) this.#revisions = undefined;
    if (revision !== this.#revision) this.#revisions?.push(revision);
    this.#revision = revision;
    this.#endsOnSmallEntry = data.length <= SMALL_ENTRY_BYTES;
  }

  /** Gives the record that `entry` completes, if any. */
  #accept({ revision, data }: StoreEntry): StoredRecord<TRecord> | undefined {
    const piece = this.#parse(data);
    this.#advance(revision, data);
    if (piece.offset === 0) this.#recordStart = revision;
    const body = this.#incoming.add(piece);
    this.#endsMidRecord = !body;
    return body && { record: decodeRecord(body, data[0] as number) as TRecord, revision: this.#recordStart };
  }

  async #following(inBulk: boolean): Promise<StoreEntry[]> {
    if (inBulk) return this.#store.read(this.#area, this.#key, this.#revision);
    const entry = await this.#next();
    return entry ? [entry] : [];
  }

  #next(): Promise<StoreEntry | undefined> {
    return this.#store.next(this.#area, this.#key, this.#revision);
  }

  /** A write that was retried after its acknowledgement got lost conflicts with itself. */
  async #find(data: Buffer): Promise<number | undefined> {
    const entry = await this.#next();
    return entry && data.equals(entry.data) ? entry.revision : undefined;
  }

  #parse(bytes: Uint8Array): Chunk {
    const data = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    refuseUnknownFormat(data.length < HEADER_BYTES ? undefined : data[0], this.#key);
    return {
      offset: data.readUInt32BE(AT.offset),
      total: data.readUInt32BE(AT.total),
      bytes: data.subarray(HEADER_BYTES),
    };
  }
}

function format({ offset, total, bytes }: Chunk): Buffer {
  const data = Buffer.allocUnsafe(HEADER_BYTES + bytes.length);
  data[0] = STORE_FORMAT_VERSION;
  data.writeUInt32BE(offset, AT.offset);
  data.writeUInt32BE(total, AT.total);
  data.set(bytes, HEADER_BYTES);
  return data;
}

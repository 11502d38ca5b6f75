import { type Chunk, chunk, Reassembler } from './chunks.js';
import { decodeRecord, encodeRecord, refuseUnknownFormat, STORE_FORMAT_VERSION } from './codec/records.js';
import type { Store, StoreArea, StoreEntry } from './store.js';

const AT = { offset: 1, total: 5 } as const;
const HEADER_BYTES = 9;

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
    const [own, later] = await Promise.all([this.#store.next(this.#area, this.#key, this.#revision - 1), this.#next()]);
    return own?.revision === this.#revision && !later;
  }

  /** The records that this object has not yet read or written. */
  async read(): Promise<StoredRecord<TRecord>[]> {
    const records: StoredRecord<TRecord>[] = [];
    for (let entry = await this.#next(); entry; entry = await this.#next()) {
      const piece = this.#parse(entry.data);
      this.#revision = entry.revision;
      if (piece.offset === 0) this.#recordStart = entry.revision;
      const body = this.#incoming.add(piece);
      this.#endsMidRecord = !body;
      if (body)
        records.push({ record: decodeRecord(body, entry.data[0] as number) as TRecord, revision: this.#recordStart });
    }
    return records;
  }

  /** Gives the record's revision, or `undefined` if another writer got in first. */
  async append(record: TRecord): Promise<number | undefined> {
    let start: number | undefined;
    for (const piece of chunk(encodeRecord(record), this.#store.maxEntryBytes - HEADER_BYTES)) {
      const data = format(piece);
      const revision =
        (await this.#store.append(this.#area, this.#key, data, this.#revision)) ?? (await this.#find(data));
      if (revision === undefined) return undefined;
      this.#revision = revision;
      this.#endsMidRecord = piece.offset + piece.bytes.length < piece.total;
      start ??= revision;
    }
    return start;
  }

  /** Removes what comes before `revision`, or everything. */
  trim(revision?: number): Promise<void> {
    return this.#store.trim(this.#area, this.#key, revision);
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

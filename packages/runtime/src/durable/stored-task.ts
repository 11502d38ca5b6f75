import type { Clock, Random } from '@rekindle/core';
import { fromToken, RecordLog, type Store, sizeOf, toToken } from '@rekindle/protocol';
import { CHECKPOINTS, storedCheckpoints } from '../origin/stored-checkpoints.js';
import { delay, ignore } from '../support/waiting.js';
import type {
  EndRecord,
  HandoverRecord,
  InputRecord,
  JournalRecord,
  ReopenRecord,
  SpecRecord,
  StatusRecord,
} from './records.js';

const WRITER_PATIENCE = 100;
const LARGEST_INLINE_INPUT = 4096;

export interface TaskStorage {
  readonly store: Store;
  readonly world: { readonly clock: Clock; readonly random: Random };
}

async function idsUnder(store: Store, prefix: string): Promise<string[]> {
  return (await store.keys('lasting', prefix)).map((key) => fromToken(key.split('.')[1] as string));
}

/** The ids of the durable tasks that are open, or whose work is kept. */
export function storedTaskIds(store: Store): Promise<string[]> {
  return idsUnder(store, 'spec');
}

/** The ids of tasks that have work in the store and no spec. A deposed owner's last write can leave that. */
export async function strayTaskIds(store: Store): Promise<string[]> {
  const written = await Promise.all(
    [CHECKPOINTS, 'journal', 'status', 'handover'].map((kind) => idsUnder(store, kind)),
  );
  const stray = new Set(written.flat());
  // Specs are listed last, since they are written first.
  for (const id of await storedTaskIds(store)) stray.delete(id);
  return [...stray];
}

const isSpec = (record: SpecRecord | InputRecord): record is SpecRecord => 'submission' in record;
const isEnd = (record: EndRecord | ReopenRecord): record is EndRecord => !('reopenedFor' in record);

/**
 * Where one durable task is kept. Each log remembers how far this object has read it, and both appends and removals
 * reach no further. So what another process has stored under the same id since is safe from it.
 */
export class StoredTask {
  readonly id: string;
  readonly journal: RecordLog<JournalRecord>;
  readonly #storage: TaskStorage;
  readonly #token: string;
  readonly #status: RecordLog<StatusRecord>;
  #statusRead: StatusRecord | undefined;
  #spec: RecordLog<SpecRecord | InputRecord>;
  #ends: RecordLog<EndRecord | ReopenRecord>;

  constructor(storage: TaskStorage, id: string) {
    this.id = id;
    this.#storage = storage;
    this.#token = toToken(id);
    this.journal = this.#log('journal');
    this.#status = this.#log('status');
    this.#spec = this.#log('spec');
    this.#ends = this.#log('end');
  }

  /** A large input is left out. */
  async readSpec(): Promise<SpecRecord | undefined> {
    const last = (await this.#spec.last())?.record;
    return last && isSpec(last) ? last : undefined;
  }

  async readSpecWithInput(): Promise<SpecRecord | undefined> {
    const spec = await this.readSpec();
    return spec?.inputIsApart ? this.#readInputToo() : spec;
  }

  async #readInputToo(): Promise<SpecRecord | undefined> {
    this.#spec = this.#log('spec');
    const records = (await this.#spec.read()).map(({ record }) => record);
    const spec = records.find(isSpec);
    return spec?.inputIsApart ? { ...spec, input: (records[records.indexOf(spec) - 1] as InputRecord).input } : spec;
  }

  /** Gives `spec` itself if it was the first, or else the one that was. */
  async create(spec: SpecRecord): Promise<SpecRecord> {
    const { input } = spec;
    const records =
      sizeOf(input) > LARGEST_INLINE_INPUT
        ? [
            { inputOf: spec.submission, input },
            { ...spec, input: undefined, inputIsApart: true },
          ]
        : [spec];
    if (this.#spec.revision > 0) this.#spec = this.#log('spec');
    while (!(await this.#appendAll(this.#spec, records))) {
      const first = await this.#onceStill(this.#spec, () => this.readSpec());
      if (first) return first;
    }
    return spec;
  }

  /** Removes a spec whose submitter died while writing it, once it has not grown for `patience` ms. */
  async removeIfHalfWritten(patience: number): Promise<void> {
    if (!(await this.#onceStill(this.#spec, () => this.readSpec(), patience))) await this.#spec.clear();
  }

  /** `undefined` while the task is open, and again once its end has expired. */
  async readEnd(): Promise<EndRecord | undefined> {
    const last = (await this.#ends.last())?.record;
    return last && isEnd(last) ? last : undefined;
  }

  /** Gives the end that stands, which is the first that anyone wrote. `undefined` if a retry has overtaken `end`. */
  async writeEnd(end: EndRecord): Promise<EndRecord | undefined> {
    // A new log, since `readEnd` moves the usual one past another's end, after which an append would succeed.
    const log = this.#log<EndRecord | ReopenRecord>('end');
    let standing: EndRecord | ReopenRecord | undefined;
    while (!standing) {
      standing = (await this.#appendAll(log, [end]))
        ? end
        : await this.#onceStill(log, async () => {
            const record = (await log.last())?.record;
            return record && (isEnd(record) || record.reopenedFor > (end.retries ?? 0)) ? record : undefined;
          });
    }
    this.#ends = log;
    return isEnd(standing) ? standing : undefined;
  }

  /** Opens the task again, if the end that was last read still stands. */
  async reopen(status: StatusRecord): Promise<boolean> {
    await this.writeStatus({ ...status, awaitsReopening: true });
    if (!(await this.#appendAll(this.#ends, [{ reopenedFor: status.retries }]))) return false;
    // That record expires, and the task may wait for longer.
    await this.writeStatus(status);
    return true;
  }

  /** Whether the task has ended, with `status`, and its end has expired since. A retry may come between any two reads. */
  async hasExpired(status: StatusRecord | undefined): Promise<boolean> {
    if (status?.state !== 'ended' || (await this.readEnd())) return false;
    const latest = await this.readStatus();
    return !latest || (latest.state === 'ended' && latest.retries === status.retries);
  }

  async readStatus(): Promise<StatusRecord | undefined> {
    const record = (await this.#status.last())?.record;
    this.#statusRead = record?.awaitsReopening ? await this.#whileReopening(record) : record;
    return this.#statusRead;
  }

  async #whileReopening(record: StatusRecord): Promise<StatusRecord> {
    const status = { ...record, awaitsReopening: undefined };
    const last = (await this.#log<EndRecord | ReopenRecord>('end').last())?.record;
    const retries = last && (isEnd(last) ? last.retries : last.reopenedFor);
    return (retries ?? 0) >= status.retries ? status : { ...status, state: 'ended', retries: status.retries - 1 };
  }

  /** Replaces the status, unless a newer owner, a retry or the task's end has written it. */
  async writeStatus(status: StatusRecord): Promise<void> {
    // A read has moved the log past that record, so no append would fail on it.
    while (!this.#statusRead || !supersedes(this.#statusRead, status)) {
      const previous = this.#status.revision;
      const revision = await this.#status.append(status);
      if (revision !== undefined) return previous > 0 ? this.#status.trim(revision) : undefined;
      // Where there was one and is none, the task has been removed.
      if (!(await this.readStatus()) && previous > 0) return;
    }
  }

  async readHandovers(): Promise<HandoverRecord[]> {
    return (await this.#log<HandoverRecord>('handover').read()).map(({ record }) => record);
  }

  async addHandover(handover: HandoverRecord): Promise<void> {
    const log = this.#log<HandoverRecord>('handover');
    while (!(await this.#appendAll(log, [handover]))) await this.#onceStill(log, () => log.last().then(ignore));
    // The task may have been removed meanwhile. One that has neither record is a draft.
    if (!(await this.readSpec()) && (await this.readEnd())) await log.clear();
  }

  /** Brings every log that `removeWork` removes up to date. */
  async readAll(): Promise<SpecRecord | undefined> {
    await Promise.all([this.journal.last(), this.readStatus()]);
    return this.readSpec();
  }

  /**
   * The spec goes last: while it is there, a node will come and finish the removal. Searching for checkpoints and
   * handovers is slow, and is done only with `isThorough`.
   */
  async removeWork(isThorough: boolean): Promise<void> {
    const { store } = this.#storage;
    await Promise.all([
      isThorough && storedCheckpoints(store).clear({ id: this.id, durable: true, term: 0 }),
      isThorough && this.#log('handover').trim(),
      this.#status.clear(),
      this.journal.clear(),
    ]);
    await this.#spec.clear();
  }

  /** A deposed owner's last writes may come while the task is being removed, or after. */
  async removeIfStray(): Promise<void> {
    const [spec, end] = [await this.readAll(), await this.readEnd()];
    if (!spec || (end && !end.keepsWork)) await this.removeWork(true);
  }

  /** Frees the id before its retention ends. */
  removeEnd(): Promise<void> {
    return this.#ends.clear();
  }

  #log<TRecord>(kind: 'spec' | 'journal' | 'status' | 'handover' | 'end'): RecordLog<TRecord> {
    return new RecordLog(this.#storage.store, kind === 'end' ? 'expiring' : 'lasting', `${kind}.${this.#token}`);
  }

  /** Says whether all were appended with no other writer in between. */
  async #appendAll<TRecord>(log: RecordLog<TRecord>, records: readonly TRecord[]): Promise<boolean> {
    const before = log.revision;
    try {
      for (const record of records) if ((await log.append(record)) === undefined) return false;
      return true;
    } catch (error) {
      // Half a record would keep a full store full.
      if (before === 0 && log.revision > 0) await log.clear().catch(ignore);
      throw error;
    }
  }

  /** Reads until there is an answer, or the log has stopped growing. Writers that began again at once would keep clashing. */
  async #onceStill<TFound>(
    log: Pick<RecordLog<unknown>, 'revision'>,
    read: () => Promise<TFound | undefined>,
    patience = WRITER_PATIENCE,
  ): Promise<TFound | undefined> {
    const { clock, random } = this.#storage.world;
    for (let seen = -1; ; ) {
      const found = await read();
      if (found || log.revision === seen || log.revision === 0) return found;
      seen = log.revision;
      await delay(clock, patience * (1 + random()));
    }
  }
}

function supersedes(stored: StatusRecord, status: StatusRecord): boolean {
  if (stored.retries !== status.retries) return stored.retries > status.retries;
  return stored.state === 'ended' || (status.state !== 'ended' && stored.term > status.term);
}

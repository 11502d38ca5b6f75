import { fromToken, RecordLog, type Store, toToken } from '@rekindle/protocol';
import { CHECKPOINTS, storedCheckpoints } from '../origin/stored-checkpoints.js';
import type { Surroundings } from '../peer/surroundings.js';
import { delay, ignore } from '../support/waiting.js';
import type { EndRecord, JournalRecord, SpecRecord } from './records.js';

const SPECS = 'spec';
const JOURNALS = 'journal';
const WRITER_PATIENCE = 100;

async function idsUnder(store: Store, prefix: string): Promise<string[]> {
  return (await store.keys('lasting', prefix)).map((key) => fromToken(key.split('.')[1] as string));
}

/** The ids of the durable tasks that have not ended, or not been cleaned up. */
export function openTaskIds(store: Store): Promise<string[]> {
  return idsUnder(store, SPECS);
}

async function removeProgress(store: Store, id: string): Promise<void> {
  await storedCheckpoints(store).clear({ id, durable: true, term: 0 });
  await store.trim('lasting', `${JOURNALS}.${toToken(id)}`);
}

/** Removes what a deposed owner wrote after its task was cleaned up, if it died before it could see that. */
export async function removeLeftovers(store: Store): Promise<void> {
  // Specs are listed last, since they are written first.
  const written = new Set([...(await idsUnder(store, CHECKPOINTS)), ...(await idsUnder(store, JOURNALS))]);
  for (const id of await openTaskIds(store)) written.delete(id);
  for (const id of written) await removeProgress(store, id);
}

/** Where one durable task is kept. */
export class StoredTask {
  readonly #store: Store;
  readonly #world: Surroundings;
  readonly #id: string;

  constructor({ store, world }: { store: Store; world: Surroundings }, id: string) {
    this.#store = store;
    this.#world = world;
    this.#id = id;
  }

  readSpec(): Promise<SpecRecord | undefined> {
    return this.#settle(() => this.#spec());
  }

  async hasSpec(): Promise<boolean> {
    return (await this.#store.next('lasting', this.#specKey, 0)) !== undefined;
  }

  /** Gives `spec` itself if it was the first, or else the one that was. */
  create(spec: SpecRecord): Promise<SpecRecord> {
    return this.#settle(() => this.#spec(), spec) as Promise<SpecRecord>;
  }

  /** Like `readSpec`, and removes what a submitter that died half-way has left. */
  async readSpecOrClear(): Promise<SpecRecord | undefined> {
    const log = this.#spec();
    const spec = await this.#readOnceStill(log, this.#world.timing.failureDetectionTimeout);
    if (!spec && log.endsMidRecord) await log.trim(log.revision + 1);
    return spec;
  }

  readEnd(): Promise<EndRecord | undefined> {
    return this.#settle(() => this.#end());
  }

  /** Gives the outcome that stands, which is the first that anyone wrote. */
  end(end: EndRecord): Promise<EndRecord> {
    return this.#settle(() => this.#end(), end) as Promise<EndRecord>;
  }

  journal(): RecordLog<JournalRecord> {
    return new RecordLog(this.#store, 'lasting', `${JOURNALS}.${toToken(this.#id)}`);
  }

  /** The spec goes last: while it is there, a node will come and finish the cleaning. */
  async cleanUp(): Promise<void> {
    await removeProgress(this.#store, this.#id);
    await this.#spec().trim();
  }

  /** The first record of a log that is written once. With `proposal`, that is written if there is none. */
  async #settle<TRecord>(open: () => RecordLog<TRecord>, proposal?: TRecord): Promise<TRecord | undefined> {
    if (!proposal) return (await open().read())[0]?.record;
    for (let log = open(); ; ) {
      const before = log.revision;
      const revision = await log.append(proposal).catch(async (error) => {
        // Half a record would keep a full store full.
        if (log.revision > before) await log.trim(log.revision + 1).catch(ignore);
        throw error;
      });
      if (revision !== undefined) return proposal;
      log = open();
      // Writers that began again at once would keep breaking each other's record.
      const first = await this.#readOnceStill(log, WRITER_PATIENCE * (1 + this.#world.random()));
      if (first) return first;
    }
  }

  /** Waits for a record that is being written, as long as it grows every `patience` ms. */
  async #readOnceStill<TRecord>(log: RecordLog<TRecord>, patience: number): Promise<TRecord | undefined> {
    for (let seen = -1; ; ) {
      const [first] = await log.read();
      if (first || !log.endsMidRecord || log.revision === seen) return first?.record;
      seen = log.revision;
      await delay(this.#world.clock, patience);
    }
  }

  get #specKey(): string {
    return `${SPECS}.${toToken(this.#id)}`;
  }

  #spec(): RecordLog<SpecRecord> {
    return new RecordLog(this.#store, 'lasting', this.#specKey);
  }

  #end(): RecordLog<EndRecord> {
    return new RecordLog(this.#store, 'expiring', `end.${toToken(this.#id)}`);
  }
}

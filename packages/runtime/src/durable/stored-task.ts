import { fromToken, RecordLog, type Store, toToken } from '@rekindle/protocol';
import { storedCheckpoints } from '../origin/stored-checkpoints.js';
import type { EndRecord, JournalRecord, SpecRecord } from './records.js';

const SPECS = 'spec';

/** The ids of the durable tasks that have not ended, or not been cleaned up. */
export async function openTaskIds(store: Store): Promise<string[]> {
  return (await store.keys('lasting', SPECS)).map((key) => fromToken(key.slice(SPECS.length + 1)));
}

/** The first record of a log that is written once. With `proposal`, that is written if there is none. */
async function settle<TRecord>(log: RecordLog<TRecord>, proposal?: TRecord): Promise<TRecord | undefined> {
  for (;;) {
    if (proposal && (await log.append(proposal)) !== undefined) return proposal;
    const [first] = await log.read();
    if (first || !proposal) return first?.record;
  }
}

/** Where one durable task is kept. */
export class StoredTask {
  readonly #store: Store;
  readonly #id: string;

  constructor(store: Store, id: string) {
    this.#store = store;
    this.#id = id;
  }

  readSpec(): Promise<SpecRecord | undefined> {
    return settle(this.#spec());
  }

  /** Gives `spec` itself if it was the first, or else the one that was. */
  create(spec: SpecRecord): Promise<SpecRecord> {
    return settle(this.#spec(), spec) as Promise<SpecRecord>;
  }

  readEnd(): Promise<EndRecord | undefined> {
    return settle(this.#end());
  }

  /** Gives the outcome that stands, which is the first that anyone wrote. */
  end(end: EndRecord): Promise<EndRecord> {
    return settle(this.#end(), end) as Promise<EndRecord>;
  }

  journal(): RecordLog<JournalRecord> {
    return new RecordLog(this.#store, 'lasting', `journal.${toToken(this.#id)}`);
  }

  /** The spec goes last: while it is there, a node will come and finish the cleaning. */
  async cleanUp(): Promise<void> {
    await storedCheckpoints(this.#store).clear({ id: this.#id, durable: true, term: 0 });
    await this.journal().trim();
    await this.#spec().trim();
  }

  #spec(): RecordLog<SpecRecord> {
    return new RecordLog(this.#store, 'lasting', `${SPECS}.${toToken(this.#id)}`);
  }

  #end(): RecordLog<EndRecord> {
    return new RecordLog(this.#store, 'expiring', `end.${toToken(this.#id)}`);
  }
}

import { totalSizeOf } from '@rekindle/protocol';
import { ignore, mapPaced } from '../support/waiting.js';
import type { DraftShare, SharedEntries } from './draft-entries.js';
import type { JournalLog } from './journal-writer.js';
import type { DraftRecord, JournalRecord, SpecRecord } from './records.js';
import { StoredTask, type TaskStorage } from './stored-task.js';
import type { TaskQueue } from './task-queue.js';

/*
 * Most tasks end within moments, and giving each its own keys would cost far more than running it. So a new task that no
 * other process can ask for yet starts as a *draft*: its spec and first journal records share one queue entry with those
 * of its neighbours. It is *filed* under its own keys if it lasts, fails or loses its owner. If not, only its end is stored.
 */

/** In bytes, of the input, and of the first batch. */
export const LARGEST_DRAFT = 4096;

const NOTHING_TO_DO = Promise.resolve(true);

function isSmallBatch(record: JournalRecord): boolean {
  if (record.type !== 'batch') return false;
  const { jobs, shared, fields, payloads } = record;
  const parts = [...(jobs?.args ?? []), ...payloads, shared?.data, fields];
  return parts.length + totalSizeOf(parts) <= LARGEST_DRAFT;
}

/** Both its owner and an adopter may do this, at once. Says whether the draft's owner still owns the task. */
async function file(stored: StoredTask, { spec, journal }: DraftRecord): Promise<boolean> {
  for (let serial = 0; serial < journal.length; serial++) {
    if ((await stored.journal.append(journal[serial] as JournalRecord)) !== undefined) continue;
    const last = (await stored.journal.last())?.record;
    if (last && (last.owner.term > 1 || last.type === 'retry' || last.owner.origin !== journal[0]?.owner.origin))
      return false;
    serial = last?.serial ?? -1;
  }
  // Last, since a node that found a spec with no journal would become a second first owner.
  await stored.create(spec);
  return true;
}

/** Files the drafts of a host that has gone. Gives those that had not ended. */
export async function fileAbandoned(storage: TaskStorage, drafts: readonly DraftRecord[]): Promise<DraftRecord[]> {
  const filed = await mapPaced(drafts, async (draft) => {
    const stored = new StoredTask(storage, draft.id);
    if (await stored.readEnd()) return [];
    await file(stored, draft);
    return [draft];
  });
  return filed.flat();
}

export interface DraftParts {
  readonly stored: StoredTask;
  readonly spec: SpecRecord;
  readonly claim: JournalRecord;
  /** Its host's. */
  readonly lane: string;
  readonly queue: Pick<TaskQueue, 'add' | 'remove'>;
  readonly entries: SharedEntries;
  /** It now has this entry of its own. */
  onFiled(entry: number): void;
}

/** Stands in for a new task's journal and queue entry, for its first owner. */
export class Draft implements JournalLog {
  readonly claim: JournalRecord;
  readonly #parts: DraftParts;
  readonly #record: DraftRecord & { readonly journal: JournalRecord[] };
  #sharing: Promise<unknown> | undefined;
  #share: DraftShare | undefined;
  #filing: Promise<boolean> | undefined;
  #entry: number | undefined;
  #isStored = false;

  constructor(parts: DraftParts) {
    this.claim = parts.claim;
    this.#parts = parts;
    this.#record = { id: parts.stored.id, spec: parts.spec, journal: [parts.claim] };
  }

  /** Whether the task would outlive this process. */
  get isStored(): boolean {
    return this.#isStored;
  }

  get wasFiled(): boolean {
    return this.#entry !== undefined;
  }

  async append(record: JournalRecord): Promise<number | undefined> {
    if (this.#filing || this.#sharing || !isSmallBatch(record)) {
      return (await this.file()) ? this.#parts.stored.journal.append(record) : undefined;
    }
    this.#record.journal.push(record);
    await this.share();
    return this.#share || (await this.file()) ? 0 : undefined;
  }

  /** Stores it as it stands, in a shared entry. */
  share(): Promise<unknown> {
    this.#sharing ??= this.#parts.entries.add(this.#parts.lane, this.#record).then((share) => {
      this.#share = share;
      this.#isStored ||= share !== undefined;
    });
    return this.#sharing;
  }

  async isUpToDate(): Promise<boolean> {
    return (await this.file()) && this.#parts.stored.journal.isUpToDate();
  }

  trim(before?: number): Promise<void> {
    return this.#parts.stored.journal.trim(before);
  }

  /** Says whether this is still the owner. After a failure it tries again only if the task is stored. */
  file(): Promise<boolean> {
    this.#filing ??= this.#file().catch(async (error) => {
      if (this.#isStored) this.#filing = undefined;
      // Its caller is told that it was refused, so no node may find it and run it.
      else await this.#parts.stored.removeWork(false).catch(ignore);
      throw error;
    });
    return this.#filing;
  }

  /** Its end is stored, so it need not be filed. Once any filing is over, says whether one had begun. */
  async ended(): Promise<boolean> {
    this.#isStored = true;
    this.#sharing ??= NOTHING_TO_DO;
    this.#filing ??= NOTHING_TO_DO;
    if (this.#filing === NOTHING_TO_DO) return false;
    await this.#filing.catch(ignore);
    return true;
  }

  /** Puts off a message that nobody waits for, unless it can go with those of its neighbours. */
  later(send: () => void): void {
    if (this.#share?.hasNeighbours) send();
    else this.#parts.entries.later(send);
  }

  /** Takes the task out of its host's lane. */
  async remove(): Promise<void> {
    await Promise.allSettled([this.#sharing, this.#filing]);
    this.#share?.leave();
    if (this.#entry !== undefined) await this.#parts.queue.remove(this.#entry);
  }

  async #file(): Promise<boolean> {
    const { stored, queue, lane, entries, onFiled } = this.#parts;
    await (entries.mustComeFirst ? this.share() : this.#sharing);
    if (!(await file(stored, this.#record))) return false;
    this.#entry ??= await queue.add(lane, { id: stored.id });
    this.#isStored = true;
    onFiled(this.#entry);
    // While this process was frozen, another may have adopted the draft, finished it and removed it.
    const end = this.#share && (await stored.readEnd());
    if (end && !end.keepsWork) await stored.removeWork(false);
    this.#share?.leave();
    return !end;
  }
}

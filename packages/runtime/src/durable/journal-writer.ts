import type { RecordLog } from '@rekindle/protocol';
import type { ClaimRecord, JournalEntry, JournalRecord } from './records.js';

export type JournalLog = Pick<RecordLog<JournalRecord>, 'append' | 'isUpToDate' | 'trim'>;

export interface WriterListener {
  /** Another owner has claimed the task, or it has been retried or removed. */
  fenced(): void;
  failed(error: unknown): void;
  /** A step has ended, and none is waiting. */
  idle(): void;
}

/** Appends an owner's records to the journal one at a time, until one finds that it is the owner no longer. */
export class JournalWriter {
  readonly owner: ClaimRecord;
  /** Resolves to whether every step so far has succeeded. */
  settled = Promise.resolve(true);
  readonly #log: JournalLog;
  readonly #listener: WriterListener;
  #serial: number;
  #steps = 0;

  /** `claim` is the last record of `log`. */
  constructor(log: JournalLog, claim: JournalRecord, listener: WriterListener) {
    this.#log = log;
    this.owner = claim.owner;
    this.#serial = claim.serial;
    this.#listener = listener;
  }

  get isBusy(): boolean {
    return this.#steps > 0;
  }

  write(entry: JournalEntry, stored?: (revision: number) => unknown): void {
    this.#inTurn(async () => {
      const revision = await this.#log.append({ serial: ++this.#serial, owner: this.owner, ...entry });
      if (revision !== undefined) await stored?.(revision);
      return revision !== undefined;
    });
  }

  /** Finds out by a read, so that a job which checkpoints for days does not grow the journal. */
  check(): void {
    this.#inTurn(() => this.#log.isUpToDate());
  }

  /** Call it from `stored`. */
  trim(before: number): Promise<void> {
    return this.#log.trim(before);
  }

  #inTurn(step: () => Promise<boolean>): void {
    this.#steps++;
    this.settled = this.settled.then(async (isIntact) => {
      try {
        const isOwner = isIntact && (await step());
        if (isIntact && !isOwner) this.#listener.fenced();
        return isOwner;
      } catch (error) {
        this.#listener.failed(error);
        return false;
      } finally {
        if (--this.#steps === 0) this.#listener.idle();
      }
    });
  }
}

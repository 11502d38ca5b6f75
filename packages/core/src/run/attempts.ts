import type { JobAttempt } from '../job-result.js';
import type { Attempt, SentAttempt } from './job-events.js';

export const NO_FAILURES: readonly JobAttempt[] = Object.freeze([]);

/** Adds a failure to a job's history. Rejections have no limit, so only each node's latest is kept. */
export function withFailure(failures: readonly JobAttempt[], added: JobAttempt): JobAttempt[] {
  const isSuperseded = ({ cause, node }: JobAttempt): boolean =>
    cause === 'rejected' && added.cause === 'rejected' && node.id === added.node.id;
  return [...failures.filter((failure) => !isSuperseded(failure)), added];
}

/** One job's attempts: those under way, and the number of the next. */
export class Attempts {
  nextNumber = 1;
  /** The newest attempt under way. */
  current: SentAttempt | undefined = undefined;
  hadBackup = false;
  /** The attempt that a backup copy is racing. */
  #older: SentAttempt | undefined = undefined;
  #barredFromCheckpoints: Attempt | undefined = undefined;

  begin(attempt: SentAttempt): void {
    this.#older = this.current;
    this.hadBackup ||= this.current !== undefined;
    this.current = attempt;
    this.nextNumber = Math.max(this.nextNumber, attempt.number + 1);
  }

  /** An attempt that never started gives its number back. */
  end(attempt: Attempt, started: boolean): void {
    const isNewest = attempt.number + 1 >= this.nextNumber;
    if (isNewest) this.nextNumber = attempt.number + Number(started);
    if (attempt === this.current) this.current = this.#older;
    else if (attempt !== this.#older) return;
    this.#older = undefined;
  }

  /** For a retry, when none is under way. */
  restart(): void {
    this.nextNumber = 1;
  }

  includes(attempt: Attempt): boolean {
    return attempt === this.current || attempt === this.#older;
  }

  /** Ends all that are under way, and gives them. */
  takeAll(): SentAttempt[] {
    const all = [this.current, this.#older].filter((attempt) => attempt !== undefined);
    this.current = this.#older = undefined;
    return all;
  }

  /** Two copies must not interleave their saves, so from the first clash the checkpoints are the backup's. */
  claimCheckpoints(attempt: Attempt, action: 'save' | 'load'): boolean {
    if (this.#older && (attempt === this.#older || action === 'save')) this.#barredFromCheckpoints = this.#older;
    return !this.isBarredFromCheckpoints(attempt);
  }

  isBarredFromCheckpoints(attempt: Attempt): boolean {
    return attempt === this.#barredFromCheckpoints;
  }
}

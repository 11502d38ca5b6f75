import type { Attempt, SentAttempt } from './job-events.js';

/** What a job has once it has had a backup copy. */
interface Race {
  /** The attempt that the copy is racing. */
  older: SentAttempt | undefined;
  barredFromCheckpoints?: Attempt;
}

/** One job's attempts: those under way, and the number of the next. */
export class Attempts {
  nextNumber = 1;
  /** The newest attempt under way. */
  current: SentAttempt | undefined = undefined;
  #race: Race | undefined = undefined;

  get hadBackup(): boolean {
    return this.#race !== undefined;
  }

  begin(attempt: SentAttempt): void {
    if (this.current) this.#race = { ...this.#race, older: this.current };
    this.current = attempt;
    this.nextNumber = Math.max(this.nextNumber, attempt.number + 1);
  }

  /** An attempt that never started gives its number back. */
  end(attempt: Attempt, started: boolean): void {
    const isNewest = attempt.number + 1 >= this.nextNumber;
    if (isNewest) this.nextNumber = attempt.number + Number(started);
    const race = this.#race;
    if (attempt === this.current) this.current = race?.older;
    else if (attempt !== race?.older) return;
    if (race) race.older = undefined;
  }

  /** For a retry, when none is under way. */
  restart(): void {
    this.nextNumber = 1;
  }

  includes(attempt: Attempt): boolean {
    return attempt === this.current || attempt === this.#race?.older;
  }

  /** Ends all that are under way, and gives them. */
  takeAll(): SentAttempt[] {
    const all = [this.current, this.#race?.older].filter((attempt) => attempt !== undefined);
    this.current = undefined;
    if (this.#race) this.#race.older = undefined;
    return all;
  }

  /** Two copies must not interleave their saves, so from the first clash the checkpoints are the backup's. */
  claimCheckpoints(attempt: Attempt, action: 'save' | 'load'): boolean {
    const race = this.#race;
    if (race?.older && (attempt === race.older || action === 'save')) race.barredFromCheckpoints = race.older;
    return !this.isBarredFromCheckpoints(attempt);
  }

  isBarredFromCheckpoints(attempt: Attempt): boolean {
    return attempt === this.#race?.barredFromCheckpoints;
  }
}

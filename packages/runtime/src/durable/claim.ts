import type { RecordLog, StoredRecord } from '@rekindle/protocol';
import type { ClaimRecord, JournalRecord } from './records.js';

const TRIES = 3;

/** The whole journal, ending with this claim. */
export type History = readonly StoredRecord<JournalRecord>[];

export interface Claimant extends Pick<ClaimRecord, 'origin' | 'host'> {
  /** Unique, or a process would take its own earlier claim for this one, written twice. */
  readonly nonce: string;
  /** The host that is taken for dead. */
  readonly deadHost: string | undefined;
  /** Asked if the journal has any records, so that a claim on a task that has ended leaves it as it is. */
  hasEnded(): Promise<boolean>;
}

/**
 * Takes a task that nobody owns, or whose owner's host is dead, by one revision-checked append. `contested` means
 * that the owner which was taken for dead keeps writing.
 */
export async function claim(
  log: RecordLog<JournalRecord>,
  { origin, host, nonce, deadHost, hasEnded }: Claimant,
): Promise<History | 'owned' | 'ended' | 'contested'> {
  const history: StoredRecord<JournalRecord>[] = [];
  // Most tasks are claimed once, so the first try reads nothing.
  for (let tries = 0; tries <= TRIES; tries++) {
    const last = history.at(-1)?.record;
    const isRetry = last?.type === 'retry';
    if (last && !isRetry && last.type !== 'release' && last.owner.host !== deadHost) return 'owned';
    const term = (last?.owner.term ?? 0) + 1;
    const retries = (last?.owner.retries ?? 0) + Number(isRetry);
    const owner: ClaimRecord = {
      type: 'claim',
      origin,
      host,
      term,
      retries,
      since: isRetry ? term : (last?.owner.since ?? 1),
    };
    const record = { ...owner, nonce, serial: (last?.serial ?? -1) + 1, owner };
    const revision = await log.append(record);
    if (revision !== undefined) return [...history, { record, revision }];
    for (const stored of await log.read()) history.push(stored);
    if (await hasEnded()) return 'ended';
  }
  return 'contested';
}

/** How many owners in a row have died before storing anything. */
export function claimsWithoutProgress(history: History): number {
  return history.length - 2 - history.findLastIndex(({ record }) => record.type !== 'claim');
}

import type { RecordLog, StoredRecord } from '@rekindle/protocol';
import type { ClaimRecord, JournalRecord } from './records.js';
import type { StoredTask } from './stored-task.js';

export interface Claim {
  readonly log: RecordLog<JournalRecord>;
  /** The whole journal, ending with this claim. */
  readonly history: readonly StoredRecord<JournalRecord>[];
}

/** The host that has the task instead. It is unknown if another claim has only just got in. */
export interface Outbid {
  readonly host: string | undefined;
}

/** Takes a task that nobody owns, or whose owner's host is `deadHost`, by one revision-checked append. */
export async function claim(
  stored: StoredTask,
  claimant: Pick<ClaimRecord, 'origin' | 'host'>,
  deadHost: string | undefined,
): Promise<Claim | Outbid> {
  const log = stored.journal();
  const history = await log.read();
  const last = history.at(-1)?.record;
  if (last && last.type !== 'release' && last.owner.host !== deadHost) return { host: last.owner.host };
  const owner: ClaimRecord = { type: 'claim', ...claimant, term: (last?.owner.term ?? 0) + 1 };
  const record = { ...owner, serial: (last?.serial ?? -1) + 1, owner };
  const revision = await log.append(record);
  return revision === undefined ? { host: undefined } : { log, history: [...history, { record, revision }] };
}

/** How many owners in a row have died before storing anything. */
export function claimsWithoutProgress({ history }: Claim): number {
  return history.length - 2 - history.findLastIndex(({ record }) => record.type !== 'claim');
}

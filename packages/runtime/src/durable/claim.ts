import type { TaskOwner } from '@rekindle/core';
import type { RecordLog, StoredRecord } from '@rekindle/protocol';
import { subtasksIn } from './ending.js';
import type { ClaimRecord, EndRecord, JournalRecord, StatusRecord, SubtaskRecord } from './records.js';
import { StoredTask, type TaskStorage } from './stored-task.js';

const TRIES = 3;

/** The whole journal, ending with this claim. */
export type History = readonly StoredRecord<JournalRecord>[];

interface Claimant extends Pick<ClaimRecord, 'origin' | 'host'> {
  /** Unique, or a process would take its own earlier claim for this one, written twice. */
  readonly nonce: string;
  /** The host that is taken for dead. */
  readonly deadHost: string | undefined;
  /** Asked if the journal has any records, so that a claim on a task that has ended leaves it as it is. */
  hasEnded(): Promise<boolean>;
}

/** The claim that follows `last` in a journal. */
function claimAfter(
  last: JournalRecord | undefined,
  { origin, host, nonce }: Pick<Claimant, 'origin' | 'host' | 'nonce'>,
): JournalRecord {
  const isRetry = last?.type === 'retry';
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
  const record = { serial: (last?.serial ?? -1) + 1, owner, nonce, ...owner };
  return record;
}

/**
 * Takes a task that nobody owns, or whose owner's host is dead, by one revision-checked append. `contested` means
 * that the owner which was taken for dead keeps writing.
 */
async function appendClaim(
  log: RecordLog<JournalRecord>,
  { origin, host, nonce, deadHost, hasEnded }: Claimant,
): Promise<History | 'owned' | 'ended' | 'contested'> {
  const history: StoredRecord<JournalRecord>[] = [];
  // Most tasks are claimed once, so the first try reads nothing.
  for (let tries = 0; tries <= TRIES; tries++) {
    const last = history.at(-1)?.record;
    if (last && last.type !== 'retry' && last.type !== 'release' && last.owner.host !== deadHost) return 'owned';
    const record = claimAfter(last, { origin, host, nonce });
    const revision = await log.append(record);
    if (revision !== undefined) return [...history, { record, revision }];
    for (const stored of await log.read()) history.push(stored);
    if (await hasEnded()) return 'ended';
  }
  return 'contested';
}

export type Claim =
  | { readonly outcome: 'adopted'; readonly history: History; readonly status?: StatusRecord | undefined }
  /** With `end`, what is left of the task has yet to be tidied, and `subtasks` may still run. */
  | {
      readonly outcome: 'owned' | 'contested' | 'ended';
      readonly end?: EndRecord | undefined;
      readonly subtasks?: readonly SubtaskRecord[];
    };

/** Tries to make this process the owner. */
export async function claimTask(
  storage: TaskStorage,
  stored: StoredTask,
  claimant: Omit<Claimant, 'hasEnded'>,
): Promise<Claim> {
  const hasEnded = async (): Promise<boolean> => (await stored.readEnd()) !== undefined;
  const history = await appendClaim(stored.journal, { hasEnded, ...claimant });
  if (history === 'owned' || history === 'contested') return { outcome: history };
  // After the claim, since the task may have ended and been removed since its spec was read.
  const [end, status] = await Promise.all([stored.readEnd(), stored.readStatus()]);
  if (!end && history !== 'ended' && status?.state !== 'ended') return { outcome: 'adopted', history, status };
  const records = end && status?.state !== 'ended' ? await new StoredTask(storage, stored.id).journal.read() : [];
  return { outcome: 'ended', end, subtasks: subtasksIn(records.map(({ record }) => record)) };
}

const OWNERS_REMEMBERED = 20;

/** The task's owners so far, with the one whose claim ends `history`. */
export function ownersAfter(
  history: History,
  earlier: readonly TaskOwner[] = [],
  name: string,
  at: number,
): TaskOwner[] {
  const before = history.at(-2)?.record.type;
  const after = before === undefined ? 'submission' : before === 'release' || before === 'retry' ? before : 'loss';
  return [...earlier.slice(1 - OWNERS_REMEMBERED), { name, at, after }];
}

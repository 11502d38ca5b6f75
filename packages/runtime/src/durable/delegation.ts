import { RecordLog } from '@rekindle/protocol';
import { mapPaced } from '../support/waiting.js';
import { fileAbandoned } from './draft.js';
import type { DelegationRecord, EndRecord } from './records.js';
import type { TaskStorage } from './stored-task.js';
import { TaskQueue, waitingLane } from './task-queue.js';

/*
 * A detached task that no other process can ask for yet need not go through the queue. Its submitter *delegates* it: it
 * sends the tasks of one turn straight to a node, whose coordinator runs them as its own drafts. If they are not heard
 * of, the submitter queues them after all. One checked write for all of them decides which of the two has happened.
 */

/** What a taker tells the submitter of a draft that has ended or been filed. Without `end`, the store has the rest. */
export interface DraftNews {
  readonly id: string;
  readonly end: EndRecord | undefined;
}

export const NONE_TAKEN: DelegationRecord = { count: 0 };

/** Gives the record that stands: `proposed` itself if it was the first. */
export async function decideDelegation(
  { store }: TaskStorage,
  id: string,
  proposed: DelegationRecord,
): Promise<DelegationRecord> {
  for (;;) {
    const log = new RecordLog<DelegationRecord>(store, 'expiring', `delegation.${id}`);
    const standing = (await log.append(proposed)) === undefined ? (await log.last())?.record : proposed;
    if (standing) return standing;
  }
}

/** Files the drafts of a coordinator that has died or does not answer, and lets any node take them. Gives their ids. */
export async function rescueDelegated(storage: TaskStorage, { taker }: DelegationRecord): Promise<string[]> {
  if (!taker) return [];
  const ids: string[] = [];
  const queue = new TaskQueue(storage.store);
  for (const revision of taker.entries) {
    const entry = await queue.peek(taker.lane, revision - 1);
    if (entry?.revision !== revision) continue;
    await mapPaced(await fileAbandoned(storage, entry.drafts ?? []), ({ id, spec }) => {
      ids.push(id);
      return queue.add(waitingLane(spec, { version: spec.version }), { id, from: taker.host });
    });
    await queue.remove(revision);
  }
  return ids;
}

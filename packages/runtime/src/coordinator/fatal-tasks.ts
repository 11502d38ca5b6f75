import { GridError } from '@rekindle/core';
import { endFromOutside, type TaskServices } from '../durable/ending.js';
import type { JournalRecord, SpecRecord } from '../durable/records.js';
import { StoredTask } from '../durable/stored-task.js';
import { delay } from '../support/waiting.js';

const DEATHS_UNTIL_SUSPECT = 3;
const MOST_DEATHS = 20;
/** In ms. It is within the lease on a task that is taken from the queue. */
const LONGEST_PAUSE = 3000;

function hostsWithoutProgress(history: readonly JournalRecord[]): number {
  const isIdle = (record: JournalRecord): boolean =>
    record.type === 'claim' || (record.type === 'batch' && record.indexes.length === 0);
  const since = history.findLastIndex((record) => !isIdle(record)) + 1;
  return new Set(history.slice(since).map(({ owner }) => owner.host)).size;
}

/**
 * For a coordinator in its node's own process, before it takes a dead host's task. A task that ends such a process leaves
 * nobody to narrow down the suspects, so they pause for a random time instead. The culprit is then among the claimed at
 * every death, and any other only at about half of them, so the culprit reaches the limit first.
 *
 * Fails a task that has reached it, and says whether this one may be claimed.
 */
export async function screenOrphan(services: TaskServices, id: string, spec: SpecRecord): Promise<boolean> {
  const { clock, random } = services.world;
  const last = await new StoredTask(services, id).journal.last();
  if ((last?.record.owner.term ?? 0) < DEATHS_UNTIL_SUSPECT) return true;
  const stored = new StoredTask(services, id);
  const deaths = hostsWithoutProgress((await stored.journal.read()).map(({ record }) => record));
  if (deaths < MOST_DEATHS) {
    if (deaths >= DEATHS_UNTIL_SUSPECT) await delay(clock, random() * LONGEST_PAUSE);
    return true;
  }
  const message =
    `${deaths} owners in a row died while running task "${spec.name}". ` +
    "Check whether its code ends the process, or run nodes without isolation: 'inline'.";
  await endFromOutside(services, stored, spec, await stored.readStatus(), new GridError('TASK_FAILED', message));
  return false;
}

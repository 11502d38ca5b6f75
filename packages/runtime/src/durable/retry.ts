import { isDeepStrictEqual } from 'node:util';
import { GridError, type NodeReport } from '@rekindle/core';
import type { TaskServices } from './ending.js';
import type { JournalRecord, SpecRecord, VersionChoice } from './records.js';
import { readTask, unknownTask } from './status.js';
import { StoredTask } from './stored-task.js';

/** The version that the newest node serves, which is the code now deployed. */
export function deployedVersion(name: string, live: readonly { readonly report: NodeReport }[]): VersionChoice {
  const newestFirst = live.map(({ report }) => report).sort((a, b) => b.startedAt - a.startedAt);
  const served = newestFirst.flatMap(({ tasks }) => tasks).find((task) => task.name === name);
  return served ? { version: served.version } : 'any';
}

const NO_OWNER = { type: 'claim', origin: '', host: '', term: 0, retries: 0 } as const;

/**
 * Opens a task that has ended with its work kept. The caller then queues or claims it. Gives `undefined` for a task that
 * is open already, as when two callers retry it at once.
 */
export async function reopen(
  services: TaskServices,
  id: string,
  versionFor: (spec: SpecRecord) => VersionChoice,
): Promise<{ readonly spec: SpecRecord; readonly version: VersionChoice } | undefined> {
  for (;;) {
    const stored = new StoredTask(services, id);
    const reading = await readTask(services, stored);
    if (!reading) throw unknownTask(id);
    const { end, spec, status } = reading;
    if (!end) return undefined;
    if (!end.keepsWork || !spec) {
      const why =
        end.error === undefined ? 'It finished with no failed job.' : 'The release that ran it did not keep its work.';
      throw new GridError(
        'NOT_RETRYABLE',
        `Task "${id}" cannot be retried. ${why} To run it again, submit it under a new id.`,
      );
    }
    // This also stops an owner that has not yet heard of the end.
    const last = (await stored.journal.last())?.record;
    const owner = last?.owner ?? NO_OWNER;
    // No owner has counted a retry that ended while it was still in the queue.
    const earlier = Math.max(owner.retries ?? 0, end.retries ?? 0);
    const record: JournalRecord = {
      type: 'retry',
      serial: (last?.serial ?? -1) + 1,
      owner: { ...owner, retries: earlier },
    };
    const isRecorded = last?.type === 'retry' && (owner.retries ?? 0) === earlier;
    const retries = earlier + 1;
    // Another caller has retried it since the end was read.
    if (retries > (end.retries ?? 0) + 1 && !isDeepStrictEqual(await stored.readEnd(), end)) continue;
    if (!isRecorded && (await stored.journal.append(record)) === undefined) continue;
    const version = versionFor(spec);
    // The new owner counts the jobs that stay dropped.
    const progress = { ...end.progress, dropped: 0 };
    const retriedAt = spec.options.timeout === undefined ? undefined : await services.store.now();
    const { subtasks = [], owners } = status ?? {};
    if (await stored.reopen({ term: 0, retries, retriedAt, version, state: 'starting', progress, subtasks, owners }))
      return { spec, version };
  }
}

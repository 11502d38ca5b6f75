import type { NodeReport, TaskReport } from '@rekindle/core';
import { mapPaced } from '../support/waiting.js';
import type { TaskServices } from './ending.js';
import { readTask, reportOf } from './status.js';
import { StoredTask, storedTaskIds } from './stored-task.js';
import { KEPT_LANE, TaskQueue } from './task-queue.js';

const MOST_LISTED = 200;
/** Past this many stored tasks, asking for all of their ids costs more than walking the front of each lane. */
const MOST_IDS = 2000;

type LiveNodes = readonly { readonly report: NodeReport }[];

export async function storedReport(
  services: TaskServices,
  live: LiveNodes,
  id: string,
): Promise<TaskReport | undefined> {
  const reading = await readTask(services, new StoredTask(services, id));
  return reading && reportOf(reading, live);
}

/** Reports on the tasks that are open or kept in the store, other than those in `known`. Of a long queue, on its front. */
export async function listStoredTasks(
  services: TaskServices,
  live: LiveNodes,
  known: ReadonlySet<string>,
): Promise<TaskReport[]> {
  const queue = new TaskQueue(services.store);
  const { lanes, kept } = await queue.survey();
  const keys = [...lanes.map(({ key }) => key), KEPT_LANE];
  const frontOf = async (lane: string): Promise<string[]> => {
    const ids: string[] = [];
    for (let task = await queue.peek(lane); task && ids.length < MOST_LISTED / keys.length; ) {
      ids.push(task.id);
      task = await queue.peek(lane, task.revision);
    }
    return ids;
  };
  const isLong = lanes.reduce((sum, { size }) => sum + size, kept) > MOST_IDS;
  const ids = isLong ? (await mapPaced(keys, frontOf)).flat() : await storedTaskIds(services.store);
  const unknown = [...new Set(ids)].filter((id) => !known.has(id)).slice(0, MOST_LISTED);
  return (await mapPaced(unknown, (id) => storedReport(services, live, id))).filter((report) => report !== undefined);
}

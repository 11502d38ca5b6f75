import type { NodeJob } from './node-job.js';

const JOBS_PER_SLOT = 4;
const MOST_TO_OVERTAKE = 1024;

/**
 * `map` can put hundreds of one task's jobs in a waiting list. A few jobs of another task go in
 * after the first few of those, so that a small task overtakes a huge one here too.
 * Gives `undefined` for the back of the list.
 */
export function fairPosition(
  waiting: readonly NodeJob[],
  arriving: readonly NodeJob[],
  slots: number,
): number | undefined {
  const few = JOBS_PER_SLOT * slots;
  const own = arriving[0]?.task.id;
  if (waiting.length <= few || arriving.length > Math.min(few, MOST_TO_OVERTAKE)) return undefined;
  const afterOwn = waiting.findLastIndex(({ task }) => task.id === own) + 1;
  const passed = new Map<string, number>();
  for (let position = afterOwn; position < waiting.length; position++) {
    const { id } = (waiting[position] as NodeJob).task;
    passed.set(id, (passed.get(id) ?? 0) + 1);
    if ((passed.get(id) as number) > few) return position;
  }
  return undefined;
}

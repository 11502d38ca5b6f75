import type { NodeJob } from './node-job.js';

const JOBS_PER_SLOT = 4;
/** Only the front of the list is looked at, so that an arrival costs the same however long it is. */
const JOBS_LOOKED_AT = 128;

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
  const few = Math.min(JOBS_PER_SLOT * slots, JOBS_LOOKED_AT / 2);
  if (waiting.length <= few || arriving.length > few) return undefined;
  const front = waiting.slice(0, JOBS_LOOKED_AT).map(({ task }) => task.id);
  let inARow = 0;
  for (let position = front.lastIndexOf(arriving[0]?.task.id ?? '') + 1; position < front.length; position++) {
    inARow = inARow > 0 && front[position] === front[position - 1] ? inARow + 1 : 1;
    if (inARow > few) return position;
  }
  return undefined;
}

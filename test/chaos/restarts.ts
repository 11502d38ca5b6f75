import type { Mark } from '../support/trail.js';
import type { Incidents } from './incidents.js';

/** One start of a durable job, as its body recorded it. `data` is the job's id in the soak. */
export type Start = Pick<Mark, 'node' | 'pid' | 'at' | 'data'>;

/** At this time, the task's journal had all but `unfinished` of its jobs. */
export interface Report {
  readonly at: number;
  readonly unfinished: number;
}

/** The starts that follow one which neither a fault nor a culprit in its executor can have ended. */
export function restartsOnLiveNodes(
  starts: readonly Start[],
  incidents: Incidents,
  harmedPids: ReadonlySet<number>,
): Start[] {
  const latest = new Map<number, Start>();
  return starts.filter((start) => {
    const earlier = latest.get(start.data);
    latest.set(start.data, start);
    // A node that comes back may still start what was taken from it.
    if (incidents.touched(start.node, start.at)) return false;
    return earlier && !harmedPids.has(earlier.pid) && !incidents.touched(earlier.node, earlier.at, start.at);
  });
}

/** How many jobs at least started again after they were journalled. */
export function restartsOfJournalled(
  starts: readonly Start[],
  reports: readonly Report[],
  incidents: Incidents,
): number {
  const wanted = starts.filter(({ node, at }) => !incidents.touched(node, at));
  const excess = ({ at, unfinished }: Report): number =>
    new Set(wanted.filter((start) => start.at > at).map(({ data }) => data)).size - unfinished;
  return Math.max(0, ...reports.map(excess));
}

import { seal } from '@rekindle/protocol';
import type { RunGridView } from './grid-view.js';
import { JobSource, type JobSupply } from './job-source.js';
import type { JournalledRun, RunJournal } from './run-plan.js';

interface StartingRun extends JournalledRun {
  readonly journal: RunJournal | undefined;
  readonly everyNode: boolean;
}

/** Starts the task's chart, once the journal has been replayed or `shared()` has given its data. */
export function startRun(run: StartingRun): void {
  const { core, journal, code, dispatcher } = run;
  if (!journal && !code.shares) {
    core.task.send({ type: 'START' });
    return;
  }
  (journal?.resume(run) ?? code.shared().then((data) => data === undefined || dispatcher.share(seal(data, 'shared'))))
    .then(() => {
      core.task.send({ type: 'START' });
      run.changed();
    })
    .catch((error) => core.fail(error));
}

/** Where the run's jobs come from. `map` and a broadcast need nodes to choose from, so there is none until the first. */
export function jobSupplyFor(
  { code, journal, everyNode }: StartingRun,
  { nodes, mappable }: RunGridView['eligible'],
  broadcastArg: unknown,
): JobSupply | undefined {
  if ((everyNode || code.maps) && nodes.length === 0) return undefined;
  if (everyNode) {
    const jobs = nodes.map((node) => ({ arg: broadcastArg, node }));
    return new JobSource(jobs, code, true);
  }
  const offered = code.maps ? Array.from(mappable.values(), ({ node }) => node) : [];
  return journal?.listJobs(offered) ?? code.jobs(offered);
}

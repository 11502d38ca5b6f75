import { join } from 'node:path';
import type { Grid, GridError } from 'rekindle';
import type { Audit } from './audit.js';
import { Crowd, CULPRIT_INDEX, HARMS, type Harm, HarmsCoordinator } from './culprit-tasks.js';
import type { Ledger } from './ledger.js';
import { DurableReceipts, Pipeline } from './tasks.js';

const CROWD = 600;
const BACKLOG = { tasks: 60, jobs: 3 };
const PIPELINE_JOBS = 120;
const BLOCKER_TIMEOUT = 8000;

export interface Cast {
  readonly grid: Grid;
  readonly ledger: Ledger;
  readonly audit: Audit;
}

/** Work with a story of its own, which the soak repeats beside its steady load. `turn` counts the repeats. */
export type Episode = (cast: Cast, turn: number) => Promise<void>;

export const EPISODES: Record<string, Episode> = {
  async crowd({ grid, ledger, audit }, turn) {
    const lot = ledger.open(CROWD);
    const input = { ...lot, harm: HARMS[turn % HARMS.length] as Harm, trail: audit.trail.path };
    const { receipts, failed } = await grid.execute(Crowd, input);
    ledger.settle(lot, receipts);
    if (String(failed) !== String(CULPRIT_INDEX)) throw new Error(`The jobs that failed were [${failed}].`);
  },

  /** Detached tasks, with one in their midst whose method ends or blocks the coordinator that they share. */
  async backlog({ grid, ledger, audit }, turn) {
    const submit = async () => {
      const lot = { ...ledger.open(BACKLOG.jobs), trail: audit.trail.path };
      ledger.settle(lot, await grid.execute(DurableReceipts, lot, { detach: true }));
      return lot;
    };
    const half = () => Array.from({ length: BACKLOG.tasks / 2 }, submit);
    const [harm, code, timeout] =
      turn % 2 === 0 ? (['crash', 'TASK_FAILED'] as const) : (['block', 'TASK_TIMEOUT', BLOCKER_TIMEOUT] as const);
    const before = half();
    const culprit = grid.execute(HarmsCoordinator, harm, { detach: true, timeout }).catch((error: GridError) => error);
    audit.checkStarts(await Promise.all([...before, ...half()]));
    const error = await culprit;
    if (error.code !== code) throw new Error(`The culprit did not end with ${code}.`, { cause: error });
  },

  /** Stages, one of which is broken until the task is retried. */
  async pipeline({ grid, ledger, audit }, turn) {
    const lot = { ...ledger.open(PIPELINE_JOBS), trail: audit.trail.path };
    const id = `pipeline-${turn}`;
    const input = { ...lot, mendedBy: join(lot.trail, id) };
    const first = grid.submit(Pipeline, input, { id, detach: true });
    await first.result;
    if (first.failures.length !== 1) throw new Error(`${first.failures.length} stages failed, and not one.`);
    audit.trail.open(id);
    ledger.settle(lot, (await (await grid.retry(id, Pipeline)).result).flat());
    audit.checkStarts([lot]);
  },
};

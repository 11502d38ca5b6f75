import type { Job } from '@rekindle/core';
import { type Sealed, seal, sizeOf, totalSizeOf } from '@rekindle/protocol';
import type { Logger } from 'pino';
import type { SealedJob } from '../origin/job-source.js';
import type { JournalledRun } from '../origin/run-plan.js';
import type { History } from './claim.js';
import { toColumns } from './job-list.js';
import type { JournalWriter } from './journal-writer.js';
import type { OpenStart, RunMark } from './records.js';
import { captureFoldState } from './task-state.js';

/** A snapshot is due once this much, or twice the last one, has been journalled since. */
const BYTES_PER_SNAPSHOT = 256 * 1024;
/** Counted for each record, so that their number is bounded too. */
const RECORD_WEIGHT = 1024;

interface JobsAhead {
  /** The jobs that have been pulled, and that the run does not have yet. */
  readonly ready: readonly SealedJob[];
  readonly shared: Sealed;
  /** This snapshot is the first to hold all jobs, and replaces everything before it. */
  readonly startsList: boolean;
}

function sealedJobOf({ index, encodedArg, chooser, chosenNode }: Job): SealedJob {
  return { index, arg: encodedArg, node: chooser === 'map' ? chosenNode : undefined };
}

function startOf({ index, underWay: { current } }: Job): OpenStart[] {
  return current ? [{ index, number: current.number, node: current.node }] : [];
}

/** Keeps a `fold` task's journal short, by replacing old records with the state that they built. */
export class Snapshots {
  readonly #writer: Pick<JournalWriter, 'write' | 'trim'>;
  readonly #log: Pick<Logger, 'warn'>;
  #lastRevision: number | undefined;
  #weight = 0;
  #dueAt = BYTES_PER_SNAPSHOT;
  #includesJobs = false;

  constructor(writer: Pick<JournalWriter, 'write' | 'trim'>, history: History, log: Pick<Logger, 'warn'>) {
    this.#writer = writer;
    this.#log = log;
    this.#lastRevision = history.findLast(({ record }) => record.type === 'snapshot')?.revision;
  }

  get isDue(): boolean {
    return this.#weight >= this.#dueAt;
  }

  get includesJobs(): boolean {
    return this.#includesJobs;
  }

  /** Counts a record with this much data. */
  count(bytes: number): void {
    this.#weight += bytes + RECORD_WEIGHT;
  }

  /** The journal holds all of the task's jobs, so each snapshot must carry those that are left. */
  includeJobs(): void {
    this.#includesJobs = true;
    this.#weight = 0;
  }

  write({ core, code, rules }: JournalledRun, mark: RunMark, { ready, shared, startsList }: JobsAhead): void {
    const state = captureFoldState(code, core.reducer.snapshot());
    if (state === undefined) {
      this.#dueAt = Number.POSITIVE_INFINITY;
      const facts = { taskId: core.settings.id, taskName: core.settings.name };
      this.#log.warn(
        facts,
        'the journal will grow with the task; keep its accumulator and fields to plain, public data',
      );
      return;
    }
    this.#includesJobs ||= startsList;
    const jobs = core.jobs();
    const retried = jobs.filter(({ attempts }) => attempts.length > 0);
    const list = this.#includesJobs
      ? { ...toColumns([...jobs.map(sealedJobOf), ...ready]), shared, isFirst: startsList }
      : undefined;
    const listBytes = list ? sizeOf(shared) + totalSizeOf(list.args) : 0;
    this.#weight = 0;
    this.#dueAt = Math.max(BYTES_PER_SNAPSHOT, 2 * (sizeOf(state) + listBytes));
    const snapshot = {
      ...mark,
      state,
      list,
      created: core.created,
      unfinished: jobs.map(({ index }) => index),
      histories: seal(new Map(retried.map(({ index, attempts }) => [index, attempts])), 'attempts'),
      starts: rules.repeatable ? [] : jobs.flatMap(startOf),
    };
    this.#writer.write({ type: 'snapshot', ...snapshot }, async (revision) => {
      // The snapshot before stays, so that a new owner can replay one stretch and check it against this one.
      const keptFrom = startsList ? revision : this.#lastRevision;
      this.#lastRevision = revision;
      if (keptFrom !== undefined) await this.#writer.trim(keptFrom);
    });
  }
}

import { GridError, type GridNode, type MappedJob, userCodeError } from '@rekindle/core';
import { seal, sizeOf } from '@rekindle/protocol';
import { Job } from './job.js';
import { SLOT_COST } from './job-cost.js';
import { JobSource } from './job-source.js';
import type { TaskRun } from './task-run.js';

const DEFAULT_WINDOW = 65_536;
/** The arguments of unfinished jobs and the values that wait their turn, together. One job may exceed it. */
const MOST_BUFFERED_BYTES = 256 * 2 ** 20;

/** Turns what `split` or `map` yields into jobs, no faster than they are used. */
export class Feed {
  /** How many jobs have been yielded. */
  created = 0;
  /** The arguments of unfinished jobs. */
  argBytes = 0;
  source: JobSource | undefined;
  readonly #run: TaskRun;
  readonly #window: number;
  #pulling = false;

  constructor(run: TaskRun) {
    this.#run = run;
    this.#window = run.options.window ?? DEFAULT_WINDOW;
  }

  get ended(): boolean {
    return this.source?.ended ?? false;
  }

  get total(): number | undefined {
    return this.ended ? this.created : this.source?.length;
  }

  get where(): string {
    return `${this.#run.placesItself ? 'map' : 'split'}() of task "${this.#run.name}"`;
  }

  /** A replay gives `map` the nodes that it had before. */
  open(replayedNodes?: readonly GridNode[]): JobSource {
    const { tally, input, everyNode, kind } = this.#run;
    const { mappable, nodes: runners } = kind.topology;
    const nodes = replayedNodes ?? (tally.task.map ? Array.from(mappable.values(), ({ node }) => node) : []);
    let items: unknown;
    try {
      if (everyNode) items = runners.map((node) => ({ arg: input, node }));
      else items = tally.task.map ? tally.task.map(input, [...nodes]) : tally.task.split?.(input);
    } catch (error) {
      throw userCodeError(this.where, error);
    }
    this.source = new JobSource(items, this.where);
    if (tally.task.map) this.#run.journal?.mappedOver(nodes);
    return this.source;
  }

  /** Keeps a job ready for the next node with room. That is also how the end of `split` is seen. */
  topUp(): void {
    const { source } = this;
    if (!source || this.#pulling) return;
    if (!source.isSync) {
      if (this.#wantsMore(1)) void this.#pullAsync(source);
      return;
    }
    try {
      if (this.#wantsMore(1)) source.pullSync(this.#take);
    } catch (error) {
      throw userCodeError(this.where, error);
    }
  }

  argOf(item: unknown): unknown {
    return this.#run.placesItself ? (item as Partial<MappedJob<unknown>> | undefined)?.arg : item;
  }

  /** Makes the job for a yielded item. */
  jobFor(item: unknown, index: number): Job {
    const run = this.#run;
    const node = run.placesItself ? (item as Partial<MappedJob<unknown>> | undefined)?.node : undefined;
    if (run.placesItself && typeof node?.id !== 'string') {
      throw new GridError('INVALID_TASK', `${this.where} gave job ${index} no node. Yield { arg, node } for each job.`);
    }
    try {
      return new Job(run, index, seal(this.argOf(item), 'arg'), node);
    } catch (error) {
      if (!(error instanceof GridError)) throw error;
      throw new GridError(error.code, `Job ${index} of task "${run.name}": ${error.message}`);
    }
  }

  admit(job: Job): void {
    const run = this.#run;
    this.argBytes += sizeOf(job.sealedArg);
    run.jobs.add(job.index, job);
    run.placer.pending.add(job);
    if (run.origin.inspects) job.wake();
  }

  readonly #take = (item: unknown): void => {
    this.admit(this.jobFor(item, this.created++));
    this.#run.journal?.pulled(this.argOf(item));
  };

  #wantsMore(ready: number): boolean {
    const { tally, placer, jobs, journal, stream } = this.#run;
    if (this.source?.closed || placer.pending.unassigned >= ready) return false;
    // Without fold every value is kept anyway, so only unfinished jobs count.
    const unconsumed = tally.folds ? this.created - tally.consumed : jobs.size;
    const ahead = unconsumed + (journal?.backlog ?? 0) + (stream?.unread ?? 0);
    const bytes = this.argBytes + (tally.folds ? tally.waitingBytes : 0) + (journal?.backlogBytes ?? 0);
    return ahead < this.#window && bytes + (stream?.unreadBytes ?? 0) < MOST_BUFFERED_BYTES;
  }

  async #pullAsync(source: JobSource): Promise<void> {
    const run = this.#run;
    this.#pulling = true;
    try {
      // A turn of the event loop for each tiny job would be slow, so a slot's worth is read ahead.
      while (!source.isSync && this.#wantsMore(Math.floor(SLOT_COST / run.kind.cost.of(0)))) {
        await source.pull(this.#take);
        run.needsReview();
      }
    } catch (error) {
      run.fail(userCodeError(this.where, error));
    }
    this.#pulling = false;
    run.needsReview();
  }
}

import { isDeepStrictEqual } from 'node:util';
import { type GridError, hasCode, type TaskDefinition } from '@rekindle/core';
import { ignore, type Origin, type SubmittedTask } from '@rekindle/runtime';
import type { Cluster, OriginSite } from './cluster.js';
import type { Ledger } from './ledger.js';
import { checkFailure, checkOutput } from './outcome.js';
import type { SimulatedOutput } from './tasks.js';

function generateNext(origin: Origin, id: string): void {
  const { newId } = origin;
  origin.newId = () => {
    origin.newId = newId;
    return id;
  };
}

/** The program that submits one task and awaits it. If its origin goes, it attaches to a durable task elsewhere. */
export class Caller {
  readonly ledger: Ledger;
  readonly #cluster: Cluster;
  #site: OriginSite;
  #state: 'early' | 'waiting' | 'abandoned' | 'attaching' | 'answered' = 'early';
  #wasAccepted = false;
  #answer: unknown;
  #retries = 0;
  /** Its process went during a retry, which may still take effect. */
  #isRetryInDoubt = false;
  /** Whether the store should have nothing left of the task but its end. */
  hasSucceeded = false;

  constructor(cluster: Cluster, ledger: Ledger, task: TaskDefinition) {
    const { id, at, origin, options, cancelAfter, hasGeneratedId, asksAcceptanceAfter } = ledger.plan;
    this.ledger = ledger;
    this.#cluster = cluster;
    this.#site = cluster.origins[origin] as OriginSite;
    const site = this.#site;
    const way = ledger.plan.shape.broadcasts ? 'broadcast' : 'execute';
    site.machine.setTimeout(() => {
      this.#state = site.client.origin.isStopping ? 'answered' : 'waiting';
      if (site.client.origin.isStopping) return;
      if (hasGeneratedId) generateNext(site.client.origin, id);
      const handle = site.client.submit(task.taskClass, id, hasGeneratedId ? options : { ...options, id }, way);
      const noteAcceptance = () =>
        handle.accepted.then(() => {
          this.#wasAccepted = true;
        }, ignore);
      if (asksAcceptanceAfter === undefined) noteAcceptance();
      else site.machine.setTimeout(noteAcceptance, asksAcceptanceAfter);
      void this.#await(handle, site);
      if (cancelAfter === undefined) return;
      cluster.clock.setTimeout(() => site.machine.run(() => this.#cancel(handle)), cancelAfter);
    }, at);
  }

  get isAnswered(): boolean {
    return this.#state === 'answered' || (!this.#site.machine.isAlive && !this.ledger.plan.shape.durable);
  }

  get needsAnotherOrigin(): boolean {
    if (this.isAnswered) return false;
    return this.#state === 'abandoned' || !this.#site.machine.isAlive;
  }

  /** Also checks that a durable task tells a later caller what it told the first. */
  attachFrom(site: OriginSite): void {
    const { id } = this.ledger.plan;
    this.#state = 'attaching';
    this.#site = site;
    site.client.durable.attach(id).then(
      (handle) => this.#await(handle, site),
      (error) => {
        this.#state = site.machine.isGoing ? 'abandoned' : 'answered';
        if (this.#wasAccepted && !site.machine.isGoing)
          this.#cluster.story.violated('task-ends', `${id} was accepted, and is lost: ${error}`);
      },
    );
  }

  get hasStoredAnswer(): boolean {
    return this.#state === 'answered' && this.#wasAccepted && this.ledger.plan.shape.durable;
  }

  #cancel({ outlet }: SubmittedTask): void {
    this.ledger.wasCancelled ||= !outlet.actor.hasEnded;
    this.#cluster.story.note(outlet.id, 'cancelled by its caller');
    outlet.cancel();
  }

  async #await(handle: SubmittedTask, site: OriginSite): Promise<void> {
    const { outlet, result } = handle;
    const [outcome] = await Promise.allSettled([result]);
    const error: GridError | undefined = outcome.status === 'rejected' ? outcome.reason : undefined;
    const isLeftToNodes = hasCode(error, 'GRID_STOPPED') || hasCode(error, 'STORE_UNAVAILABLE');
    if (isLeftToNodes && site.client.origin.isStopping && this.ledger.plan.shape.durable) {
      this.#state = 'abandoned';
      return;
    }
    this.#state = 'answered';
    const output = outlet.actor.output as SimulatedOutput;
    if (error) checkFailure(this.#cluster, this.ledger, error);
    else checkOutput(this.#cluster, this.ledger, output);
    this.hasSucceeded = !error && output.failures.length === 0;
    const answer = error?.code ?? output.values;
    // A cancellation is reported at once, and may lose the race to the store.
    if (this.#answer !== undefined && !this.ledger.wasCancelled && !isDeepStrictEqual(answer, this.#answer)) {
      this.#cluster.story.violated('serial-answer', `${outlet.id} gave [${this.#answer}], and later [${answer}]`);
    }
    this.#answer = this.#isRetryInDoubt ? undefined : answer;
    const wait = this.hasSucceeded ? undefined : this.ledger.plan.retriesAfter?.[this.#retries++];
    if (wait === undefined) return;
    this.#state = 'waiting';
    this.#answer = undefined;
    await handle.accepted.catch(ignore);
    if (wait === 0) void this.#retry(site);
    else site.machine.setTimeout(() => void this.#retry(site), wait);
  }

  async #retry(site: OriginSite): Promise<void> {
    const { story } = this.#cluster;
    const { id } = this.ledger.plan;
    story.note(id, 'retried by its caller');
    story.count('retry');
    this.ledger.wasRetried = true;
    this.#isRetryInDoubt = true;
    try {
      const handle = await site.client.durable.retry(id);
      this.#isRetryInDoubt = false;
      this.ledger.wasCancelled = false;
      await this.#await(handle, site);
    } catch (error) {
      this.#state = 'abandoned';
      // The task may have finished before the cancel was stored.
      const wasTooLate = hasCode(error, 'NOT_RETRYABLE') && this.ledger.wasCancelled;
      if (!wasTooLate && !site.machine.isGoing) story.violated('task-ends', `${id} could not be retried: ${error}`);
    }
  }
}

import { isDeepStrictEqual } from 'node:util';
import { type GridError, hasCode, type TaskDefinition } from '@rekindle/core';
import { ignore, type SubmittedTask } from '@rekindle/runtime';
import type { Cluster, OriginSite } from './cluster.js';
import type { Ledger } from './ledger.js';
import { checkFailure, checkOutput } from './outcome.js';
import type { SimulatedOutput } from './tasks.js';

/** The program that submits one task and awaits it. If its origin goes, it attaches to a durable task elsewhere. */
export class Caller {
  readonly ledger: Ledger;
  readonly #cluster: Cluster;
  readonly #site: OriginSite;
  #state: 'early' | 'waiting' | 'abandoned' | 'attaching' | 'answered' = 'early';
  #wasAccepted = false;
  #answer: unknown;

  constructor(cluster: Cluster, ledger: Ledger, task: TaskDefinition) {
    const { id, at, origin, options, cancelAfter } = ledger.plan;
    this.ledger = ledger;
    this.#cluster = cluster;
    this.#site = cluster.origins[origin] as OriginSite;
    const site = this.#site;
    site.machine.setTimeout(() => {
      this.#state = site.client.origin.isStopping ? 'answered' : 'waiting';
      if (site.client.origin.isStopping) return;
      const handle = site.client.submit(task.taskClass, id, { ...options, id });
      handle.accepted.then(() => {
        this.#wasAccepted = true;
      }, ignore);
      void this.#await(handle, site);
      if (cancelAfter === undefined) return;
      cluster.clock.setTimeout(() => site.machine.run(() => this.#cancel(handle)), cancelAfter);
    }, at);
  }

  get isAnswered(): boolean {
    return this.#state === 'answered' || (!this.#site.machine.isAlive && !this.ledger.plan.shape.durable);
  }

  get needsAnotherOrigin(): boolean {
    if (this.isAnswered || this.#state === 'attaching') return false;
    return this.#state === 'abandoned' || !this.#site.machine.isAlive;
  }

  /** Also checks that a durable task tells a later caller what it told the first. */
  attachFrom(site: OriginSite): void {
    const { id } = this.ledger.plan;
    this.#state = 'attaching';
    site.client.durable.attach(id).then(
      (handle) => this.#await(handle, site),
      (error) => {
        this.#state = 'answered';
        if (this.#wasAccepted) this.#cluster.story.violated('task-ends', `${id} was accepted, and is lost: ${error}`);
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

  async #await({ outlet, result }: SubmittedTask, site: OriginSite): Promise<void> {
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
    const answer = error?.code ?? output.values;
    // A cancellation is reported at once, and may lose the race to the store.
    if (this.#answer !== undefined && !this.ledger.wasCancelled && !isDeepStrictEqual(answer, this.#answer)) {
      this.#cluster.story.violated('serial-answer', `${outlet.id} gave [${this.#answer}], and later [${answer}]`);
    }
    this.#answer = answer;
  }
}

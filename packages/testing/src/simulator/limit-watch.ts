import { defineTask, GridTask, type JobContext, type TaskDefinition } from '@rekindle/core';
import { delay, ignore, type SubmittedTask } from '@rekindle/runtime';
import type { Cluster } from './cluster.js';
import type { Limits } from './scenario.js';
import type { Owner } from './task-record.js';
import type { SimulatedWorker } from './workers.js';

const ENDLESS_ID = 'endless';

interface Body {
  readonly name: string;
  readonly job: JobContext;
  isGivenUp(): boolean;
}

/** Sees every job's body begin and end, by a clock that no machine has, and holds them to the scenario's limits. */
export class LimitWatch {
  /** It always has jobs waiting, so a task that does not get its turn beside it never ends. */
  readonly endlessTask: TaskDefinition;
  readonly #cluster: Cluster;
  readonly #owners: Owner[] = [];
  readonly #starts: number[] = [];
  readonly #running = new Set<Body>();
  #endless: SubmittedTask | undefined;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    const watch = this;
    this.endlessTask = defineTask(
      class Endless extends GridTask {
        declare readonly worker: SimulatedWorker;

        *split(ms: number) {
          for (;;) yield ms;
        }

        execute(ms: number, job: JobContext) {
          job.signal.onabort = () => Object.assign(this.worker.machine, { hadStubbornJob: true });
          return watch.run(cluster.scenario.limits ?? {}, job, this.worker, () => delay(this.worker.process, ms));
        }
      },
    );
  }

  startEndlessTask(): void {
    const { endlessJobMs, rateLimit, concurrencyLimit } = this.#cluster.scenario.limits ?? {};
    if (endlessJobMs === undefined) return;
    const { client } = this.#cluster.addOrigin();
    const options = { id: ENDLESS_ID, rateLimit, concurrencyLimit, partialResults: true, window: 8 };
    this.#endless = client.submit(this.endlessTask.taskClass, endlessJobMs, options);
    this.#endless.outlet.result.catch(ignore);
  }

  endEndlessTask(): void {
    this.#endless?.outlet.cancel();
  }

  runStarted(owner: Owner): void {
    const { outlet } = owner.run;
    this.#owners.push(owner);
    // Whichever owner hears that an attempt has failed gives it up.
    outlet.events.on('job.failed', ({ index, attempt, node }) => {
      for (const body of this.#running) {
        const { job } = body;
        if (job.taskId === outlet.id && job.index === index && job.attempt === attempt && job.node.id === node.id)
          this.#running.delete(body);
      }
    });
  }

  run<TValue>(
    { rateLimit, concurrencyLimit }: Limits,
    job: JobContext,
    worker: SimulatedWorker,
    body: () => TValue,
  ): TValue {
    const { story, clock } = this.#cluster;
    if (rateLimit) {
      story.count('start under a rate limit');
      const since = clock.now() - (this.#starts.at(-rateLimit.jobs) ?? Number.NEGATIVE_INFINITY);
      this.#starts.push(clock.now());
      if (since < rateLimit.per)
        story.violated('rate-limit', `${job.id} made ${rateLimit.jobs + 1} starts in ${since} ms`);
    }
    if (!concurrencyLimit) return body();

    story.count('start under a concurrency limit');
    const started = { name: `${job.id} on ${job.node.name}`, job, isGivenUp: this.#fateOf(job, worker) };
    const wanted = [...this.#running.add(started)].filter((one) => !one.isGivenUp());
    if (wanted.length > concurrencyLimit.jobs)
      story.violated('concurrency-limit', `${wanted.map(({ name }) => name).join(', ')} run at once`);
    const end = (): void => void this.#running.delete(started);
    let value: TValue | undefined;
    try {
      value = body();
      return value;
    } finally {
      if (value instanceof Promise) value.then(end, end);
      else end();
    }
  }

  /** An attempt is not given up merely because its origin has died, or has left it to another owner. */
  #fateOf(job: JobContext, { process, machine }: SimulatedWorker): () => boolean {
    const ticketOf = ({ run, origin }: Owner) =>
      origin.roster
        .get(job.node.id)
        ?.tickets.all()
        .find(
          ({ holder, index, number }) =>
            holder === run.attemptListener && index === job.index && number === job.attempt,
        );
    const owner = this.#owners.findLast((one) => one.run.outlet.id === job.taskId && ticketOf(one));
    return () => {
      if (!owner || job.signal.aborted || !process.isAlive || !machine.isAlive) return true;
      const isLeft = owner.run.journal?.handedOver ?? false;
      // Without their origin, the others have only the node's word for it.
      if (machine.mayLookDead && (isLeft || owner.machine.mayLookDead || owner.machine.lostCoordinator)) return true;
      return !isLeft && !ticketOf(owner);
    };
  }
}

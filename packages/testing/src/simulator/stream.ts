import { defineTask, GridTask, type JobContext, type Resources, type TaskDefinition } from '@rekindle/core';
import { delay, ignore } from '@rekindle/runtime';
import type { Cluster } from './cluster.js';
import type { SimulatedWorker } from './workers.js';

/** Small jobs without end, beside a scenario's tasks. A job that they can starve never ends. */
export class Stream {
  readonly definition: TaskDefinition;
  isFlowing = false;
  readonly #cluster: Cluster;
  readonly #needs: Resources;

  constructor(cluster: Cluster, needs: Resources) {
    const stream = this;
    this.#cluster = cluster;
    this.#needs = needs;
    this.definition = defineTask(
      class Small extends GridTask {
        declare readonly worker: SimulatedWorker;

        /** Their lengths differ, so that a node is never idle by chance. */
        *split(): Iterable<number> {
          for (let index = 0; stream.isFlowing; index++) yield 60 + 2 * ((index * 7) % 31) + Number(index === 0);
        }

        async execute(ms: number, { signal }: JobContext): Promise<void> {
          const { worker } = this;
          await delay(worker.process, ms).finally(cluster.resources.started({ worker, needs, signal }));
        }
      },
    );
  }

  start(): void {
    const cluster = this.#cluster;
    const { client } = cluster.dice.pick(cluster.origins);
    this.isFlowing = true;
    cluster.story.count('stream');
    client
      .submit(this.definition.taskClass, undefined, { resources: this.#needs, window: 64 })
      .outlet.result.catch(ignore);
  }
}

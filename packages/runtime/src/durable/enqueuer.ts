import type { Origin } from '../origin/origin.js';
import { ignore } from '../support/waiting.js';
import type { SpecRecord, VersionChoice } from './records.js';
import { StoredTask } from './stored-task.js';
import { isServedBy, TaskQueue, waitingLane } from './task-queue.js';
import { TurnGroups } from './turn-groups.js';

type EnqueuingOrigin = Pick<Origin, 'peer' | 'roster' | 'store' | 'world' | 'isStopping'>;

interface Wanted {
  readonly name: string;
  readonly version: VersionChoice;
}

/** Puts tasks in the queue's `waiting` lanes, and tells nodes of them. */
export class Enqueuer {
  readonly #origin: EnqueuingOrigin;
  readonly #queue: TaskQueue;
  readonly #added: TurnGroups<Wanted>;
  #nodesChosen = 0;

  constructor(origin: EnqueuingOrigin) {
    this.#origin = origin;
    this.#queue = new TaskQueue(origin.store);
    this.#added = new TurnGroups(origin.peer, (_, group) => this.#tell(group));
  }

  /** For a task whose spec is stored. */
  async add(id: string, spec: SpecRecord, version: VersionChoice = { version: spec.version }): Promise<void> {
    const lane = waitingLane(spec, version);
    await this.#queue.add(lane, { id });
    // A process that is stopping may not see the end of the turn.
    if (this.#origin.isStopping) this.#tell([{ name: spec.name, version }]);
    else this.#added.add(lane, { name: spec.name, version });
  }

  async storeAndAdd(id: string, spec: SpecRecord): Promise<void> {
    const stored = new StoredTask(this.#origin, id);
    const isNew = (await stored.create(spec)) === spec;
    await this.add(id, spec).catch(async (error) => {
      // Its caller is told that it was refused, so no node may find it and run it.
      if (isNew) await stored.removeWork(false).catch(ignore);
      throw error;
    });
  }

  /** The ids of up to `most` nodes that serve the task, in turn. */
  nextNodes(wanted: Wanted, most: number): string[] {
    const able = this.#origin.roster.live.filter(({ report }) => report.tasks.some((one) => isServedBy(wanted, one)));
    const next = (): string => able[this.#nodesChosen++ % able.length]?.node.id as string;
    return Array.from({ length: Math.min(most, able.length) }, next);
  }

  /** No more nodes are told than there are tasks, so that they do not all race. The others look at the queue now and then. */
  #tell(group: readonly Wanted[]): void {
    for (const node of this.nextNodes(group[0] as Wanted, group.length))
      this.#origin.peer.tell(node, { type: 'queued' });
  }
}

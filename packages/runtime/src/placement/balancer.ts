import {
  GridError,
  type GridNode,
  type JobToPlace,
  type LoadBalancingSpi,
  messageOf,
  type Named,
  type NodeLoad,
  type Random,
  type TaskIdentity,
  userCodeError,
} from '@rekindle/core';
import type { RemoteNode } from '../membership/remote-node.js';
import type { Capacity } from './capacity.js';
import type { Lanes } from './lanes.js';
import { turnsTaken } from './turns.js';

/** What the runs of one task class balance with. */
export interface Balancing {
  readonly balancer: Named<LoadBalancingSpi>;
  readonly capacity: Capacity;
  readonly lanes: Pick<Lanes, 'of'>;
  readonly random: Random;
  readonly loadOf: (node: GridNode) => NodeLoad;
}

/** Asks a run's load-balancing SPI, and checks its answers. */
export class Balancer {
  readonly #balancing: Balancing;
  readonly #task: TaskIdentity;
  #turn: number;
  #lastUsed: GridNode | undefined = undefined;
  /** A run that uses one node needs none. */
  #used: Set<string> | undefined = undefined;

  constructor(balancing: Balancing, task: TaskIdentity, firstTurn: number) {
    this.#balancing = balancing;
    this.#task = task;
    this.#turn = firstTurn;
  }

  /** The ids of the nodes that have had a job of this run, or are about to. */
  get usedNodes(): Set<string> {
    this.#used ??= new Set(this.#lastUsed && [this.#lastUsed.id]);
    return this.#used;
  }

  noteUsed(node: GridNode): void {
    if (node !== this.#lastUsed && (this.#lastUsed || this.#used)) this.usedNodes.add(node.id);
    this.#lastUsed = node;
  }

  /** Chooses from all the nodes that could run the job. */
  choose(job: JobToPlace, free: readonly GridNode[]): RemoteNode {
    const { nodes, byId } = this.#capacityFor(job).eligible;
    const chosen = this.#ask(job, nodes, free);
    return byId.get(chosen?.id) ?? this.#refuse(chosen);
  }

  /** Chooses for a failover policy. */
  chooseAmong(nodes: readonly GridNode[], job: JobToPlace): GridNode | null {
    if (nodes.length === 0) return null;
    const capacity = this.#capacityFor(job);
    const remotes = nodes.flatMap(({ id }) => capacity.eligible.byId.get(id) ?? []);
    const awake = remotes.map(({ node }) => node).filter((node) => !capacity.isResting(node));
    const chosen = this.#ask(
      job,
      nodes,
      [capacity.freeAmong(remotes, job.needs), awake].find((some) => some.length > 0) ?? nodes,
    );
    if (!nodes.some(({ id }) => id === chosen?.id)) this.#refuse(chosen);
    // Jobs that fail together are all asked about before any is sent, and must not all find one node unused.
    this.noteUsed(chosen);
    return chosen;
  }

  #capacityFor({ needs }: JobToPlace): Capacity {
    const { lanes, capacity } = this.#balancing;
    return (needs && lanes.of(needs)) ?? capacity;
  }

  #ask(job: JobToPlace, nodes: readonly GridNode[], free: readonly GridNode[]): GridNode {
    const { balancer, capacity, loadOf, random } = this.#balancing;
    const turn = Math.floor(this.#turn);
    this.#turn += turnsTaken(job.index, capacity.cost);
    try {
      return balancer.spi.pick({ task: this.#task, job, turn, nodes, free, loadOf, random });
    } catch (error) {
      throw userCodeError(`The load balancer "${balancer.name}"`, error);
    }
  }

  #refuse(chosen: GridNode | undefined): never {
    const named = JSON.stringify(messageOf(chosen?.name ?? chosen));
    throw new GridError(
      'UNKNOWN_NODE',
      `The load balancer "${this.#balancing.balancer.name}" picked ${named}. Return one of the nodes it is given.`,
    );
  }
}

import { GridError, type GridNode, messageOf, type NodeLoad, type TaskIdentity, userCodeError } from '@rekindle/core';
import type { Job } from './job.js';
import { SLOT_COST } from './job-cost.js';
import type { Member } from './member.js';
import type { TaskRun } from './task-run.js';

/** After these, tiny jobs share a turn. Dealt singly to hundreds of nodes, each would need its own message. */
const JOBS_DEALT_SINGLY = 1024;
const COST_PER_TURN = SLOT_COST / 16;

/** Asks a run's load-balancing SPI, and checks its answers. */
export class Balancer {
  /** The ids of the nodes that have had a job of this run. */
  readonly usedNodes = new Set<string>();
  readonly #run: TaskRun;
  readonly #task: TaskIdentity;
  #turn: number;

  constructor(run: TaskRun) {
    this.#run = run;
    this.#task = { id: run.id, name: run.name };
    this.#turn = run.serial;
  }

  /** Chooses from the task's whole topology. */
  choose(job: Job, free: readonly GridNode[]): Member {
    const { nodes, byId } = this.#run.kind.topology;
    const chosen = this.#ask(job, nodes, free);
    return byId.get(chosen?.id) ?? this.#refuse(chosen);
  }

  /** Chooses for a failover policy. */
  chooseAmong(nodes: readonly GridNode[], job: Job): GridNode | null {
    if (nodes.length === 0) return null;
    const { kind } = this.#run;
    const { byId, members: all } = kind.topology;
    const members = nodes.flatMap(({ id }) => byId.get(id) ?? []);
    const awake = members.filter((member) => !kind.rest.isResting(member, all)).map(({ node }) => node);
    const chosen = this.#ask(job, nodes, [kind.freeAmong(members), awake].find((some) => some.length > 0) ?? nodes);
    if (!nodes.some(({ id }) => id === chosen?.id)) this.#refuse(chosen);
    // Jobs that fail together are all asked about before any is sent, and must not all find one node unused.
    this.usedNodes.add(chosen.id);
    return chosen;
  }

  #ask(job: Job, nodes: readonly GridNode[], free: readonly GridNode[]): GridNode {
    const { kind, world } = this.#run;
    const { name, spi } = kind.spis.balancer;
    const turn = Math.floor(this.#turn);
    this.#turn += job.index < JOBS_DEALT_SINGLY ? 1 : Math.min(1, kind.cost.of(0) / COST_PER_TURN);
    try {
      return spi.pick({
        task: this.#task,
        job,
        turn,
        nodes,
        free,
        loadOf: this.#loadOf,
        random: world.random,
      });
    } catch (error) {
      throw userCodeError(`The load balancer "${name}"`, error);
    }
  }

  #refuse(chosen: GridNode | undefined): never {
    const { name } = this.#run.kind.spis.balancer;
    const named = JSON.stringify(messageOf(chosen?.name ?? chosen));
    throw new GridError(
      'UNKNOWN_NODE',
      `The load balancer "${name}" picked ${named}. Return one of the nodes it is given.`,
    );
  }

  readonly #loadOf = ({ id }: GridNode): NodeLoad => this.#run.origin.roster.get(id)?.load ?? { slots: 0, jobs: 0 };
}

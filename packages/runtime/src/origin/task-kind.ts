import type { GridNode, LoadBalancingSpi, Named, NodeLoad, Random, TaskDefinition } from '@rekindle/core';
import type { RemoteNode } from '../membership/remote-node.js';
import type { Roster } from '../membership/roster.js';
import { OtherVersions } from '../peer/other-versions.js';
import type { Surroundings } from '../peer/surroundings.js';
import type { Balancing } from '../placement/balancer.js';
import { Capacity } from '../placement/capacity.js';
import { Lanes } from '../placement/lanes.js';
import { RestingNodes } from '../placement/resting-nodes.js';
import { type EligibleNodes, Topology } from '../placement/topology.js';
import { FirstTurns } from '../placement/turns.js';
import type { SelectedSpis } from './spi-registry.js';

const NO_LOAD: NodeLoad = { slots: 0, jobs: 0 };

/** What all runs of one task class share on an origin: their SPIs, their nodes and what has been measured. */
export class TaskKind implements Balancing {
  readonly id: number;
  readonly definition: TaskDefinition;
  readonly spis: SelectedSpis;
  readonly topology: Topology;
  readonly capacity: Capacity;
  readonly lanes: Lanes;
  readonly firstTurns: FirstTurns;
  readonly balancer: Named<LoadBalancingSpi>;
  readonly random: Random;
  readonly otherVersions: OtherVersions;

  readonly #roster: Pick<Roster, 'version' | 'live' | 'get'>;
  /** For each node that can be stolen from, the nodes that it was last told may steal. */
  readonly #thievesTold = new WeakMap<RemoteNode, EligibleNodes>();

  constructor(
    id: number,
    definition: TaskDefinition,
    spis: SelectedSpis,
    roster: Pick<Roster, 'version' | 'live' | 'get'>,
    { clock, log, random, transport }: Surroundings,
  ) {
    this.id = id;
    this.definition = definition;
    this.spis = spis;
    this.topology = new Topology(definition, spis.topology.spi, roster, log);
    this.capacity = new Capacity(this.topology, new RestingNodes(clock));
    this.lanes = new Lanes(this.capacity, id);
    this.firstTurns = new FirstTurns(this.capacity.cost);
    this.balancer = spis.balancer;
    this.random = random;
    this.otherVersions = OtherVersions.of({ clock, log, transport });
    this.#roster = roster;
  }

  readonly loadOf = ({ id }: GridNode): NodeLoad => this.#roster.get(id)?.load ?? NO_LOAD;

  /** A victim cannot evaluate the topology SPI, so it is told who may steal. */
  tellThieves(victim: RemoteNode): void {
    const eligible = this.topology.current;
    if (this.#thievesTold.get(victim) === eligible) return;
    this.#thievesTold.set(victim, eligible);
    victim.send({ type: 'thieves', kind: this.id, nodes: [...eligible.byId.keys()] });
  }

  retellThieves(): void {
    for (const remote of this.#roster.live) if (this.#thievesTold.has(remote)) this.tellThieves(remote);
  }
}

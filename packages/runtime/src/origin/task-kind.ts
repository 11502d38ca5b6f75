import { type GridNode, messageOf, quoted, type TaskDefinition } from '@rekindle/core';
import type { Surroundings } from '../peer/surroundings.js';
import { JobCost } from './job-cost.js';
import type { Member } from './member.js';
import { RestRoster } from './rest.js';
import type { Roster } from './roster.js';
import type { SelectedSpis } from './spi-registry.js';
import type { TaskRun } from './task-run.js';
import { TurnQueue } from './turn-queue.js';

interface Topology {
  readonly version: number;
  readonly members: readonly Member[];
  readonly nodes: readonly GridNode[];
  readonly byId: ReadonlyMap<string, Member>;
  /** These and the nodes with no slots, which hold jobs from `map` until they are stolen. */
  readonly mappable: ReadonlyMap<string, Member>;
}

/** What all runs of one task class share on an origin: their nodes, their queue and what has been measured. */
export class TaskKind {
  readonly id: number;
  readonly definition: TaskDefinition;
  readonly spis: SelectedSpis;
  readonly cost = new JobCost();
  readonly rest: RestRoster;
  /** Runs with jobs to place, in the order of their turns. */
  readonly queue = new TurnQueue<TaskRun>();
  /** Runs whose jobs all wait for room on particular nodes, under each of those nodes. */
  readonly parked = new Map<Member, Set<TaskRun>>();

  readonly #roster: Roster;
  readonly #world: Surroundings;
  readonly #included = new WeakMap<Member, boolean>();
  /** For each node that can be stolen from, the topology that it was last told. */
  readonly #thievesTold = new WeakMap<Member, Topology>();
  #topology: Topology | undefined;
  #topologyFault = '';

  constructor(id: number, definition: TaskDefinition, spis: SelectedSpis, roster: Roster, world: Surroundings) {
    this.id = id;
    this.definition = definition;
    this.spis = spis;
    this.rest = new RestRoster(world.clock);
    this.#roster = roster;
    this.#world = world;
  }

  /** The live nodes that serve this task's version and that its topology SPI includes. */
  get topology(): Topology {
    const { version, live } = this.#roster;
    if (this.#topology?.version === version) return this.#topology;
    const included = live.filter((member) => this.#includes(member));
    const members = included.filter(({ report }) => report.slots > 0);
    const byId = (some: Member[]) => new Map(some.map((member) => [member.node.id, member]));
    const nodes = Object.freeze(members.map(({ node }) => node));
    this.rest.keepOnly(members);
    this.#topology = { version, members, nodes, byId: byId(members), mappable: byId(included) };
    return this.#topology;
  }

  hasRoomOn(member: Member): boolean {
    if (!this.rest.isFailing(member)) return member.hasRoom(true);
    return member.hasRoom(false) && !this.rest.isResting(member, this.topology.members);
  }

  /** Those of `members` with room, and of those the ones where a job would not queue behind others' work. */
  freeAmong(members: readonly Member[]): GridNode[] {
    const free = members.filter((member) => this.hasRoomOn(member));
    const uncrowded = free.filter((member) => !member.isCrowded);
    return (uncrowded.length > 0 ? uncrowded : free).map(({ node }) => node);
  }

  /** A victim cannot evaluate the topology SPI, so it is told who may steal. */
  tellThieves(victim: Member): void {
    const { topology } = this;
    if (this.#thievesTold.get(victim) === topology) return;
    this.#thievesTold.set(victim, topology);
    victim.send({ type: 'thieves', kind: this.id, nodes: [...topology.byId.keys()] });
  }

  retellThieves(): void {
    for (const member of this.#roster.live) if (this.#thievesTold.has(member)) this.tellThieves(member);
  }

  explainNoNodes(): string {
    const { name, version } = this.definition;
    const { live } = this.#roster;
    const task = `task "${name}"${version === undefined ? '' : ` at version "${version}"`}`;
    const start = `No node can run ${task} (waited ${this.#world.timing.topologyWait} ms).`;
    const fix = 'Start one with "rekindle node <module>", with the same server and grid name.';
    const served = live.flatMap(({ report }) => report.tasks);
    const versions = served.filter((task) => task.name === name).map((task) => task.version ?? 'none');
    if (live.some((member) => this.#serves(member))) {
      return `${start} Its topologySpi excludes every node that serves it${this.#topologyFault}. Check their attributes.`;
    }
    if (versions.length > 0) return `${start} Live nodes have version ${quoted(new Set(versions))}. ${fix}`;
    if (live.length > 0)
      return `${start} Live nodes serve only ${quoted(new Set(served.map((task) => task.name)))}. ${fix}`;
    return `${start} The grid has no live node. ${fix}`;
  }

  #serves({ report }: Member): boolean {
    return report.tasks.some(
      ({ name, version }) => name === this.definition.name && version === this.definition.version,
    );
  }

  #includes(member: Member): boolean {
    let included = this.#included.get(member);
    try {
      included ??= this.#serves(member) && Boolean(this.spis.topology.spi.includes(member.node));
    } catch (error) {
      included = false;
      this.#topologyFault = ` (for "${member.node.name}" it threw: ${messageOf(error)})`;
      const facts = { taskName: this.definition.name, nodeId: member.node.id, reason: messageOf(error) };
      this.#world.log.warn(facts, 'the topology SPI threw, so the node is left out');
    }
    this.#included.set(member, included);
    return included;
  }
}

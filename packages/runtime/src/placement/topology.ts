import { type GridNode, messageOf, quoted, type ServedTask, type TopologySpi } from '@rekindle/core';
import type { Logger } from 'pino';
import type { RemoteNode } from '../membership/remote-node.js';
import type { Roster } from '../membership/roster.js';

/** The nodes that may run a task, at one moment. */
export interface EligibleNodes {
  readonly remotes: readonly RemoteNode[];
  readonly nodes: readonly GridNode[];
  readonly byId: ReadonlyMap<string, RemoteNode>;
  /** These and the nodes with no slots, which hold jobs from `map` until they are stolen. */
  readonly mappable: ReadonlyMap<string, RemoteNode>;
}

export function eligibleAmong(included: readonly RemoteNode[]): EligibleNodes {
  const remotes = included.filter(({ report }) => report.slots > 0);
  const byId = (some: readonly RemoteNode[]) => new Map(some.map((remote) => [remote.node.id, remote]));
  const nodes = Object.freeze(remotes.map(({ node }) => node));
  return { remotes, nodes, byId: byId(remotes), mappable: byId(included) };
}

/** Finds the live nodes that serve a task's version and that its topology SPI includes. */
export class Topology {
  readonly #task: ServedTask;
  readonly #spi: TopologySpi;
  readonly #roster: Pick<Roster, 'version' | 'live'>;
  readonly #log: Pick<Logger, 'warn'>;
  readonly #included = new WeakMap<RemoteNode, boolean>();
  #current: EligibleNodes | undefined;
  #version = -1;
  #spiFault = '';

  constructor(task: ServedTask, spi: TopologySpi, roster: Pick<Roster, 'version' | 'live'>, log: Pick<Logger, 'warn'>) {
    this.#task = task;
    this.#spi = spi;
    this.#roster = roster;
    this.#log = log;
  }

  /** The same object for as long as the live nodes are the same. */
  get current(): EligibleNodes {
    const { version, live } = this.#roster;
    if (this.#current && this.#version === version) return this.#current;
    this.#version = version;
    this.#current = eligibleAmong(live.filter((remote) => this.#includes(remote)));
    return this.#current;
  }

  /** Why there is no such node, and what to do about it. */
  explainNoNodes(): string {
    const { live } = this.#roster;
    if (!live.some((remote) => serves(remote, this.#task))) return explainUnserved(this.#task, live);
    return `Its topologySpi excludes every node that serves it${this.#spiFault}. Check their attributes.`;
  }

  #includes(remote: RemoteNode): boolean {
    let included = this.#included.get(remote);
    try {
      included ??= serves(remote, this.#task) && Boolean(this.#spi.includes(remote.node));
    } catch (error) {
      included = false;
      this.#spiFault = ` (for "${remote.node.name}" it threw: ${messageOf(error)})`;
      const facts = { taskName: this.#task.name, nodeId: remote.node.id, reason: messageOf(error) };
      this.#log.warn(facts, 'the topology SPI threw, so the node is left out');
    }
    this.#included.set(remote, included);
    return included;
  }
}

function serves({ report }: RemoteNode, task: ServedTask): boolean {
  return report.tasks.some(({ name, version }) => name === task.name && version === task.version);
}

export function explainUnserved({ name }: ServedTask, live: readonly Pick<RemoteNode, 'report'>[]): string {
  const fix = 'Start one with "rekindle node <module>", with the same server and grid name.';
  const served = live.flatMap(({ report }) => report.tasks);
  const versions = served.filter((task) => task.name === name).map((task) => task.version ?? 'none');
  if (versions.length > 0) return `Live nodes have version ${quoted(new Set(versions))}. ${fix}`;
  if (live.length > 0) return `Live nodes serve only ${quoted(new Set(served.map((task) => task.name)))}. ${fix}`;
  return `The grid has no live node. ${fix}`;
}

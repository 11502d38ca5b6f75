import type { Clock, GridNode, GridView, JobToPlace, Random, TaskDefinition } from '@rekindle/core';
import type { Roster } from '../membership/roster.js';
import type { OtherVersions } from '../peer/other-versions.js';
import type { Balancer } from '../placement/balancer.js';
import type { Topology } from '../placement/topology.js';

interface ViewedKind {
  readonly definition: Pick<TaskDefinition, 'name' | 'version'>;
  readonly topology: Topology;
  readonly otherVersions: Pick<OtherVersions, 'explain'>;
  readonly random: Random;
}

interface ViewedGrid {
  readonly roster: Pick<Roster, 'hasLeft'>;
  readonly world: { readonly clock: Pick<Clock, 'now'>; readonly timing: { readonly topologyWait: number } };
}

/** Answers a run's questions about the grid. */
export class RunGridView implements GridView {
  readonly #kind: ViewedKind;
  readonly #grid: ViewedGrid;
  readonly #balancer: Pick<Balancer, 'usedNodes' | 'chooseAmong'>;

  constructor(kind: ViewedKind, grid: ViewedGrid, balancer: Pick<Balancer, 'usedNodes' | 'chooseAmong'>) {
    this.#kind = kind;
    this.#grid = grid;
    this.#balancer = balancer;
  }

  get nodes(): readonly GridNode[] {
    return this.#kind.topology.current.nodes;
  }

  get usedNodes(): ReadonlySet<string> {
    return this.#balancer.usedNodes;
  }

  get random(): Random {
    return this.#kind.random;
  }

  now(): number {
    return this.#grid.world.clock.now();
  }

  standingOf(nodeId: string): ReturnType<GridView['standingOf']> {
    if (this.#kind.topology.current.byId.has(nodeId)) return 'live';
    return this.#grid.roster.hasLeft(nodeId) ? 'gone' : 'unknown';
  }

  balance(nodes: readonly GridNode[], job: JobToPlace): GridNode | null {
    return this.#balancer.chooseAmong(nodes, job);
  }

  explainNoNodes(): string {
    const { definition, topology, otherVersions } = this.#kind;
    const version = definition.version === undefined ? '' : ` at version "${definition.version}"`;
    const waited = this.#grid.world.timing.topologyWait;
    const why = `${topology.explainNoNodes()} ${otherVersions.explain() ?? ''}`.trimEnd();
    return `No node can run task "${definition.name}"${version} (waited ${waited} ms). ${why}`;
  }
}

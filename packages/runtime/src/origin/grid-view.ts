import type { Clock, GridNode, GridView, JobToPlace, Needs, Random, TaskDefinition } from '@rekindle/core';
import type { Roster } from '../membership/roster.js';
import type { OtherVersions } from '../peer/other-versions.js';
import type { Balancer } from '../placement/balancer.js';
import type { Lanes } from '../placement/lanes.js';
import { type EligibleNodes, eligibleAmong, type Topology } from '../placement/topology.js';

interface ViewedKind {
  readonly definition: Pick<TaskDefinition, 'name' | 'version'>;
  readonly topology: Topology;
  readonly lanes: Pick<Lanes, 'of' | 'explainUnmet'>;
  readonly otherVersions: Pick<OtherVersions, 'explain'>;
  readonly random: Random;
}

interface ViewedGrid {
  readonly roster: Pick<Roster, 'hasLeft'>;
  readonly world: { readonly clock: Pick<Clock, 'now'>; readonly timing: { readonly topologyWait: number } };
}

const NO_NODES = eligibleAmong([]);

/** Answers a run's questions about the grid. */
export class RunGridView implements GridView {
  readonly #kind: ViewedKind;
  readonly #grid: ViewedGrid;
  readonly #balancer: Pick<Balancer, 'usedNodes' | 'chooseAmong'>;
  /** What every job of the run needs, if they all need the same. */
  readonly #needs: Needs | undefined;

  constructor(
    kind: ViewedKind,
    grid: ViewedGrid,
    balancer: Pick<Balancer, 'usedNodes' | 'chooseAmong'>,
    needs: Needs | undefined,
  ) {
    this.#needs = needs;
    this.#kind = kind;
    this.#grid = grid;
    this.#balancer = balancer;
  }

  get eligible(): EligibleNodes {
    return this.#eligibleFor(this.#needs);
  }

  get nodes(): readonly GridNode[] {
    return this.eligible.nodes;
  }

  nodesFor(needs: Needs | undefined): readonly GridNode[] {
    return this.#eligibleFor(needs).nodes;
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
    const { definition, otherVersions } = this.#kind;
    const version = definition.version === undefined ? '' : ` at version "${definition.version}"`;
    const waited = this.#grid.world.timing.topologyWait;
    const why = `${this.explainLack()} ${otherVersions.explain() ?? ''}`.trimEnd();
    return `No node can run task "${definition.name}"${version} (waited ${waited} ms). ${why}`;
  }

  /** Why `nodes` is empty, and what to do about it. */
  explainLack(): string {
    const { topology } = this.#kind;
    const needs = topology.current.nodes.length > 0 ? this.#needs : undefined;
    return needs ? `Each of its jobs needs ${this.explainUnmet(needs)}` : topology.explainNoNodes();
  }

  explainUnmet(needs: Needs): string {
    return this.#kind.lanes.explainUnmet(needs);
  }

  #eligibleFor(needs: Needs | undefined): EligibleNodes {
    return this.#kind.lanes.of(needs)?.eligible ?? NO_NODES;
  }
}

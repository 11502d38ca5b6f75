import { describeAmount, type JobToPlace, Needs, ResourceSum } from '@rekindle/core';
import type { RemoteNode } from '../membership/remote-node.js';
import type { Booking } from '../membership/tickets.js';
import { Capacity, queueDepthOf } from './capacity.js';
import { type EligibleNodes, eligibleAmong } from './topology.js';

/** The nodes of a task's topology that have at least `least`, and those that only hold jobs until they are stolen. */
class NodesWith {
  readonly #all: Pick<Capacity, 'eligible'>;
  readonly #least: Pick<Needs, 'units'>;
  #cached: { readonly from: EligibleNodes; readonly current: EligibleNodes } | undefined;

  constructor(all: Pick<Capacity, 'eligible'>, least: Pick<Needs, 'units'>) {
    this.#all = all;
    this.#least = least;
  }

  get current(): EligibleNodes {
    const from = this.#all.eligible;
    if (this.#cached?.from === from) return this.#cached.current;
    const fits = ({ total, report }: RemoteNode): boolean => report.slots === 0 || total.covers(this.#least);
    this.#cached = { from, current: eligibleAmong([...from.mappable.values()].filter(fits)) };
    return this.#cached.current;
  }
}

/**
 * The room for one task's jobs that are of about one size and fit the same nodes. A lane may fill each node, whatever
 * else is there, just as another origin may. So no lane waits here for another, and the node shares itself among them.
 */
class Lane extends Capacity {
  override readonly hasNeeds = true;
  readonly #key: string;

  constructor(key: string, nodes: NodesWith, task: Capacity) {
    super(nodes, task.resting, task.cost);
    this.#key = key;
  }

  override hasUndealtRoom({ total, tickets }: RemoteNode, needs = Needs.ONE_SLOT): boolean {
    return total.covers(needs, tickets.inLane(this.#key)?.needs);
  }

  override hasRoomInQueue(remote: RemoteNode, needs?: Needs): boolean {
    const jobs = remote.tickets.inLane(this.#key)?.jobs ?? 0;
    return jobs < queueDepthOf(remote) || this.hasUndealtRoom(remote, needs);
  }

  override isIdle(remote: RemoteNode, needs = Needs.ONE_SLOT): boolean {
    return remote.hasFree(needs);
  }

  override isCrowded(remote: RemoteNode, needs?: Needs): boolean {
    return !this.isIdle(remote, needs);
  }

  override bookingFor(
    { needs = Needs.ONE_SLOT }: Pick<JobToPlace, 'needs'>,
    _: RemoteNode,
    isQueued: boolean,
  ): Booking {
    return { cost: 0, isQueued, laned: { lane: this.#key, needs } };
  }
}

/** Sorts the jobs of one task class into lanes, by their needs. */
export class Lanes {
  readonly #plain: Capacity;
  readonly #id: number;
  readonly #lanes = new Map<string, Lane>();
  /** For the topology that they were worked out in. */
  #known = { eligible: undefined as EligibleNodes | undefined, lanes: new WeakMap<Needs, Lane | undefined>() };

  /** `id` is unique to the class on its origin. */
  constructor(plain: Capacity, id: number) {
    this.#plain = plain;
    this.#id = id;
  }

  /** `undefined` if no node has that much. The answer holds until the nodes change. */
  of(needs: Needs | undefined): Capacity | undefined {
    if (!needs) return this.#plain;
    const { eligible } = this.#plain;
    if (this.#known.eligible !== eligible) {
      this.#known = { eligible, lanes: new WeakMap() };
      for (const [key, lane] of this.#lanes) if (lane.eligible.nodes.length === 0) this.#lanes.delete(key);
    }
    const { lanes } = this.#known;
    if (!lanes.has(needs)) lanes.set(needs, this.#find(needs, eligible));
    return lanes.get(needs);
  }

  /** Completes "It needs …" for needs that no node meets: what was asked, the most that any node has, and the fix. */
  explainUnmet(needs: Needs): string {
    const { remotes } = this.#plain.eligible;
    const mostOf = (name: string): number =>
      remotes.reduce((most, { total }) => Math.max(most, total.amountOf(name)), 0);
    const names = Object.keys(needs.amounts);
    const most = new ResourceSum(Object.fromEntries(names.map((name) => [name, mostOf(name)])));
    const short = needs.units.filter(([name, units]) => units > most.unitsOf(name)).map(([name]) => name);
    const named = short.length > 0 ? short : names;
    const has = named.map((name) => describeAmount(name, most.amountOf(name))).join(', ');
    const flags = named.map((name) => {
      const amount = needs.amounts[name] as number;
      return name === 'slots' ? `--concurrency ${Math.ceil(amount)}` : `--resource ${name}=${amount}`;
    });
    const together = short.length > 0 ? '' : ', but none has enough of all';
    return `${needs}, and the most that any node has is ${has}${together}. Ask for less, or start a node with ${flags.join(' ')}.`;
  }

  #find(needs: Needs, { remotes }: EligibleNodes): Lane | undefined {
    const fitting = remotes.filter(({ total }) => total.covers(needs));
    if (fitting.length === 0) return undefined;
    // Exactly the nodes that fit have the least of each resource that any of them has.
    const units = needs.units.map(
      ([name]) => [name, Math.min(...fitting.map(({ total }) => total.unitsOf(name)))] as const,
    );
    const key = `${this.#id} ${needs.size} ${units}`;
    const lane = this.#lanes.get(key) ?? new Lane(key, new NodesWith(this.#plain, { units }), this.#plain);
    this.#lanes.set(key, lane);
    return lane;
  }
}

import { type Amounts, Needs, ResourceSum } from '@rekindle/core';
import { type Hold, type Holder, Holding, type HoldingBook } from './holding.js';
import type { Delivery } from './node-job.js';

/** Slots come last. */
const withoutSlots = ({ units }: Needs) => ({ units: units.slice(0, -1) });
const onlySlots = ({ units }: Needs) => ({ units: units.slice(-1) });

/** What a node has, and what its jobs hold of that. Jobs of one slot and nothing else are only counted. */
export class NodeResources implements HoldingBook {
  readonly slots: number;
  /** Beside its slots. */
  readonly declared: Amounts;
  readonly resuming = new Set<Holding>();
  readonly #total: ResourceSum;
  readonly #onRoom: () => void;
  /** By running and abandoned jobs. */
  readonly #used = new ResourceSum();
  readonly #abandoned = new ResourceSum();
  /** By jobs that wait for a subtask, at each depth. */
  readonly #kept: ResourceSum[] = [];
  readonly #slotsByLane = new Map<string, ResourceSum>();
  #plainJobs = 0;
  #otherSlots = 0;
  #holdings = 0;

  /** `onRoom` hears of each change that may let a job start. */
  constructor(slots: number, declared: Amounts, onRoom: () => void) {
    this.slots = slots;
    this.declared = declared;
    this.#total = new ResourceSum({ ...declared, slots });
    this.#onRoom = onRoom;
  }

  get slotsInUse(): number {
    return this.#plainJobs + this.#otherSlots;
  }

  /** Whether a job with needs has started and not ended. */
  get hasHoldings(): boolean {
    return this.#holdings > 0;
  }

  /** For each resource that it declares. */
  get inUse(): Amounts {
    const used = this.#total.minus(this.free());
    return Object.fromEntries(Object.keys(this.declared).map((name) => [name, used.amountOf(name)]));
  }

  /** A new sum. */
  free(): ResourceSum {
    return this.#total.minus(this.#used, ...this.#kept).add(Needs.ONE_SLOT, -this.#plainJobs);
  }

  slotsHeldBy({ needs, lane }: Delivery): number {
    return needs ? (this.#slotsByLane.get(lane)?.amountOf('slots') ?? 0) : this.#plainJobs;
  }

  plainJobsChanged(change: number): void {
    this.#plainJobs += change;
    if (change <= 0) this.#onRoom();
  }

  holdingFor({ needs, lane, rules }: Delivery): Holding | undefined {
    return needs && new Holding(this, { needs, lane, depth: rules.depth });
  }

  changed(holder: Holder, before: Hold, after: Hold): void {
    this.#count(holder, before, -1);
    this.#count(holder, after, 1);
    this.#otherSlots = this.#used.amountOf('slots');
    if (before !== 'none') this.#onRoom();
  }

  /** Where in its needs the first resource is that `free` has too little of, and that it cannot borrow. -1 if it may start. */
  firstShortage({ needs = Needs.ONE_SLOT, rules: { depth } }: Delivery, free: ResourceSum): number {
    return needs.units.findIndex(([name, units]) => units > free.unitsOf(name) && !this.#lends(name, units, depth));
  }

  /** Lets jobs go on after their subtasks, and takes the slots that they get or wait for out of `free`. */
  resumeJobs(free: ResourceSum): void {
    for (const holding of this.resuming) {
      const { needs } = holding.holder;
      // What it kept is out on loan.
      if (!this.#total.covers(withoutSlots(needs), this.#used)) continue;
      if (free.covers(onlySlots(needs))) holding.resume();
      free.add(onlySlots(needs), -1);
    }
  }

  /** Whether a parent cannot go on because an abandoned job has what it had lent. */
  get isResumingBlockedByAbandoned(): boolean {
    const isLacking = ([name, units]: Needs['units'][number]): boolean =>
      this.isUsedOnlyByAbandoned(name) && units + this.#used.unitsOf(name) > this.#total.unitsOf(name);
    return [...this.resuming].some(({ holder }) => holder.needs.units.some(isLacking));
  }

  isUsedOnlyByAbandoned(name: string): boolean {
    return this.#used.unitsOf(name) > 0 && this.#used.unitsOf(name) === this.#abandoned.unitsOf(name);
  }

  /** A subtask's job may use what waiting jobs above it keep, once no running job has any: waiting on would be a deadlock. */
  #lends(name: string, units: number, depth: number): boolean {
    if (name === 'slots' || this.#used.unitsOf(name) > this.#abandoned.unitsOf(name)) return false;
    const isKeepingAny = (kept: ResourceSum): boolean => Object.values(kept.amounts).some((amount) => amount > 0);
    const lendable = (): ResourceSum => this.#total.minus(this.#abandoned, ...this.#kept.slice(depth));
    return this.#kept.slice(0, depth).some(isKeepingAny) && units <= lendable().unitsOf(name);
  }

  #count({ needs, lane, depth }: Holder, hold: Hold, sign: 1 | -1): void {
    if (hold !== 'none') this.#holdings += sign;
    if (hold === 'running') {
      const held = (this.#slotsByLane.get(lane) ?? new ResourceSum()).add(onlySlots(needs), sign);
      if (held.unitsOf('slots') > 0) this.#slotsByLane.set(lane, held);
      else this.#slotsByLane.delete(lane);
      this.#used.add(needs, sign);
    } else if (hold === 'abandoned') {
      this.#used.add(withoutSlots(needs), sign);
      this.#abandoned.add(withoutSlots(needs), sign);
    } else if (hold === 'waiting') {
      while (this.#kept.length <= depth) this.#kept.push(new ResourceSum());
      this.#kept[depth]?.add(withoutSlots(needs), sign);
    }
  }
}

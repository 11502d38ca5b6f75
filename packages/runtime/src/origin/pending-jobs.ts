import { Fifo } from '@rekindle/protocol';
import type { Job } from './job.js';
import type { Member } from './member.js';

/** A run's jobs that wait on the origin: first for a node to be chosen, and then perhaps for room on it. */
export class PendingJobs {
  /** How many wait for room on their chosen node. */
  heldCount = 0;
  readonly #fresh = new Fifo<Job>();
  /** These go first, lowest index first, since later results may be waiting for theirs. */
  #returned: Job[] = [];
  #returnedAreSorted = true;
  #held: Map<Member, Fifo<Job>> | undefined;

  /** How many have no node yet. */
  get unassigned(): number {
    return this.#fresh.size + this.#returned.length;
  }

  get size(): number {
    return this.unassigned + this.heldCount;
  }

  add(job: Job): void {
    this.#fresh.push(job);
  }

  takeBack(job: Job): void {
    this.#returned.push(job);
    this.#returnedAreSorted = false;
  }

  /** The next job that needs a node. */
  peek(): Job | undefined {
    if (!this.#returnedAreSorted) this.#returned.sort((a, b) => b.index - a.index);
    this.#returnedAreSorted = true;
    return this.#returned.at(-1) ?? this.#fresh.at(0);
  }

  /** Removes the job that `peek` gave. */
  advance(): void {
    if (!this.#returned.pop()) this.#fresh.shift();
  }

  hold(job: Job, member: Member): void {
    this.#held ??= new Map();
    const held = this.#held.get(member) ?? new Fifo();
    this.#held.set(member, held);
    held.push(job);
    this.heldCount++;
  }

  /** The nodes that held jobs wait for. */
  chosenMembers(): Member[] {
    return [...(this.#held?.keys() ?? [])];
  }

  firstHeldFor(member: Member): Job | undefined {
    return this.#held?.get(member)?.at(0);
  }

  takeHeldFor(member: Member): Job | undefined {
    const held = this.#held?.get(member);
    if (!held) return undefined;
    if (held.size === 1) this.#held?.delete(member);
    this.heldCount--;
    return held.shift();
  }

  clear(): void {
    this.#held = undefined;
    this.#returned = [];
  }
}

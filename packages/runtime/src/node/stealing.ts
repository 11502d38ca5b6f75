import { GridError, type GridNode } from '@rekindle/core';
import { sealThrown } from '@rekindle/protocol';
import type { Peer } from '../peer/peer.js';
import type { Dispatcher } from './dispatcher.js';
import type { NodeJob } from './node-job.js';

/** A request that has brought neither a job nor a refusal after this many heartbeats is given up. */
const TICKS_PER_REQUEST = 2;

/**
 * A node's part in job stealing, as victim and as thief. A victim says that it has a surplus, and a
 * thief asks it the moment it has room. The job itself goes back to its origin, which reroutes it.
 */
export class Stealing {
  readonly #peer: Peer;
  readonly #dispatcher: Dispatcher;
  readonly #node: GridNode;
  /** In the order in which they will be asked. */
  readonly #victims = new Map<string, GridNode>();
  #request: { readonly victimId: string; ticks: number } | undefined;
  #hasOffered = false;

  constructor(peer: Peer, dispatcher: Dispatcher, node: GridNode) {
    this.#peer = peer;
    this.#dispatcher = dispatcher;
    this.#node = node;
    peer.listen(peer.world.subjects.thieves);
    peer.on('surplus', ({ node: victim }, from) => {
      if (from !== peer.id) this.#victims.set(from, victim);
      this.#ask();
    });
    peer.on('steal', ({ count }, thief) => peer.tell(thief, { type: 'granted', count: this.#giveAway(count, thief) }));
    peer.on('granted', ({ count }, from) => {
      if (count === 0) this.#giveUpOn(from);
    });
    peer.detector.onTick(() => {
      if (this.#request && ++this.#request.ticks >= TICKS_PER_REQUEST) this.#giveUpOn(this.#request.victimId);
      this.offerAgain();
    });
  }

  jobsArrived(): void {
    this.#request = undefined;
    this.#hasOffered = false;
  }

  offerAgain(): void {
    this.#hasOffered = false;
    this.#dispatcher.requestPass();
  }

  afterPass(): void {
    if (!this.#hasOffered && this.#surplus(() => true).length > 0) {
      this.#hasOffered = true;
      this.#peer.notify(this.#peer.world.subjects.thieves, { type: 'surplus', node: this.#node });
    }
    this.#ask();
  }

  #surplus(mayGo: (job: NodeJob) => boolean): NodeJob[] {
    const { waiting } = this.#dispatcher;
    const surplus = waiting.length > 0 ? this.#dispatcher.consult((spi) => spi.surplus?.(waiting)) : undefined;
    return surplus ? surplus.jobs.filter((job) => job.stealable && mayGo(job)).slice(0, Math.max(0, surplus.most)) : [];
  }

  #giveAway(wanted: number, thief: string): number {
    const inTopology = ({ task }: NodeJob): boolean => task.session.thieves.get(task.rules.kind)?.has(thief) ?? false;
    const chosen = new Set(this.#surplus(inTopology).slice(0, wanted));
    const error = sealThrown(new GridError('JOB_REJECTED', 'An idle node stole it.'));
    const stolen = this.#dispatcher.remove((job) => chosen.has(job));
    for (const job of stolen) this.#dispatcher.reportFailure(job, 'rejected', error, { thief });
    return stolen.length;
  }

  #ask(): void {
    const { slots, running, waiting, draining } = this.#dispatcher;
    if (this.#request || draining) return;
    const load = { slots, jobs: running + waiting.length };
    for (const [victimId, victim] of this.#victims) {
      const count = Math.floor(this.#dispatcher.consult((spi) => spi.demand?.(load, victim)) ?? 0);
      if (!(count > 0)) continue;
      this.#victims.delete(victimId);
      this.#victims.set(victimId, victim);
      this.#request = { victimId, ticks: 0 };
      this.#peer.tell(victimId, { type: 'steal', count: Math.min(count, Number.MAX_SAFE_INTEGER) });
      return;
    }
  }

  #giveUpOn(victimId: string): void {
    this.#victims.delete(victimId);
    if (this.#request?.victimId === victimId) this.#request = undefined;
    this.#ask();
  }
}

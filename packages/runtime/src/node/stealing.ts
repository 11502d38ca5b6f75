import type { GridNode } from '@rekindle/core';
import type { Peer } from '../peer/peer.js';
import type { Dispatcher } from './dispatcher.js';
import type { NodeJob } from './node-job.js';

/** A request that has brought neither a job nor a refusal after this many heartbeats is given up. */
const TICKS_PER_REQUEST = 2;

type WaitingJobs = Pick<
  Dispatcher,
  'slots' | 'running' | 'waiting' | 'draining' | 'consult' | 'reject' | 'requestPass'
>;

/**
 * A node's part in job stealing, as victim and as thief. A victim says that it has a surplus, and a
 * thief asks it the moment it has room. The job itself goes back to its origin, which reroutes it.
 */
export class Stealing {
  readonly #peer: Peer;
  readonly #dispatcher: WaitingJobs;
  readonly #node: GridNode;
  /** In the order in which they will be asked. */
  readonly #victims = new Map<string, GridNode>();
  #request: { readonly victimId: string; ticks: number } | undefined;
  #hasLooked = false;

  constructor(peer: Peer, dispatcher: WaitingJobs, node: GridNode) {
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
    this.#hasLooked = false;
  }

  offerAgain(): void {
    this.#hasLooked = false;
    this.#dispatcher.requestPass();
  }

  afterPass(): void {
    // Looking costs a scan of the list, so it is done only after an arrival and at each heartbeat.
    const shouldLook = !this.#hasLooked && this.#dispatcher.waiting > 0;
    this.#hasLooked ||= shouldLook;
    if (shouldLook && this.#surplus(() => true).length > 0) {
      this.#peer.notify(this.#peer.world.subjects.thieves, { type: 'surplus', node: this.#node });
    }
    this.#ask();
  }

  #surplus(mayGo: (job: NodeJob) => boolean): NodeJob[] {
    if (this.#dispatcher.waiting === 0) return [];
    const surplus = this.#dispatcher.consult((spi, waiting) => spi.surplus?.(waiting()));
    return surplus ? surplus.jobs.filter((job) => job.stealable && mayGo(job)).slice(0, Math.max(0, surplus.most)) : [];
  }

  #giveAway(wanted: number, thief: string): number {
    const inTopology = ({ task }: NodeJob): boolean => task.session.thieves.get(task.rules.kind)?.has(thief) ?? false;
    return this.#dispatcher.reject(this.#surplus(inTopology).slice(0, wanted), 'An idle node stole it.', thief);
  }

  #ask(): void {
    const { slots, running, waiting, draining } = this.#dispatcher;
    if (this.#request || draining) return;
    const load = { slots, jobs: running + waiting };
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

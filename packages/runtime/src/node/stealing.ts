import { type GridNode, Needs, ResourceSum } from '@rekindle/core';
import type { Peer } from '../peer/peer.js';
import type { Dispatcher } from './dispatcher.js';
import type { NodeJob } from './node-job.js';

/** A request that has brought neither a job nor a refusal after this many heartbeats is given up. */
const TICKS_PER_REQUEST = 2;

type WaitingJobs = Pick<
  Dispatcher,
  'slots' | 'resources' | 'running' | 'waiting' | 'slotsWanted' | 'draining' | 'consult' | 'reject' | 'requestPass'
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
    peer.on('steal', ({ count, free }, thief) =>
      peer.tell(thief, { type: 'granted', count: this.#giveAway(count, new ResourceSum(free), thief) }),
    );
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

  /** A job with needs goes only if it could start there at once. */
  #giveAway(slots: number, free: ResourceSum, thief: string): number {
    const wanted = new ResourceSum({ slots });
    const inTopology = ({ task }: NodeJob): boolean => task.session.thieves.get(task.rules.kind)?.has(thief) ?? false;
    const takesRoom = ({ task: { needs } }: NodeJob): boolean => {
      const fits = needs ? free.covers(needs) && wanted.unitsOf('slots') > 0 : wanted.covers(Needs.ONE_SLOT);
      if (fits) for (const room of [free, wanted]) room.add(needs ?? Needs.ONE_SLOT, -1);
      return fits;
    };
    return this.#dispatcher.reject(
      this.#surplus((job) => inTopology(job) && takesRoom(job)),
      'An idle node stole it.',
      thief,
    );
  }

  #ask(): void {
    if (this.#request || this.#dispatcher.draining || this.#victims.size === 0) return;
    const { slots, resources, running, slotsWanted } = this.#dispatcher;
    const load = { slots, jobs: running + slotsWanted };
    for (const [victimId, victim] of this.#victims) {
      const count = Math.floor(this.#dispatcher.consult((spi) => spi.demand?.(load, victim)) ?? 0);
      if (!(count > 0)) continue;
      this.#victims.delete(victimId);
      this.#victims.set(victimId, victim);
      this.#request = { victimId, ticks: 0 };
      const free = Object.entries(resources.free().amounts).filter(([, amount]) => amount > 0);
      this.#peer.tell(victimId, {
        type: 'steal',
        count: Math.min(count, Number.MAX_SAFE_INTEGER),
        free: Object.fromEntries(free),
      });
      return;
    }
  }

  #giveUpOn(victimId: string): void {
    this.#victims.delete(victimId);
    if (this.#request?.victimId === victimId) this.#request = undefined;
    this.#ask();
  }
}

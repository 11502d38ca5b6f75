import { hasCode, messageOf } from '@rekindle/core';
import type { AdoptionAnswer } from '../durable/durable-tasks.js';
import { openTaskIds, removeLeftovers } from '../durable/stored-task.js';
import type { Watch } from '../peer/failure-detector.js';
import type { Peer } from '../peer/peer.js';
import { ignore } from '../support/waiting.js';
import type { CoordinatorLink } from './coordinator-link.js';

/** A task that is first seen in the store is asked about after this many heartbeats without word from an owner. */
const TICKS_FOR_UNSEEN_OWNER = 3;

/** What a node knows of one durable task. */
interface Watched {
  host: string | undefined;
  silence: number;
  /** `declined` is for good: this node lacks the task's code or one of its SPIs. */
  status: 'watched' | 'adopting' | 'owned' | 'declined';
  /** The host's suspected death has been acted on once, and only silence can add to that. */
  suspicionSpent: boolean;
}

/** Watches the owners of durable tasks, and has the coordinator claim a task whose owner has gone. */
export class Adoption {
  readonly #peer: Peer;
  readonly #coordinator: CoordinatorLink;
  readonly #tasks = new Map<string, Watched>();
  readonly #hosts = new Map<string, Watch>();
  readonly #timeout: number;
  #sinceSweep = 0;
  #sweeping = false;
  #storeFault = '';
  #released = false;

  /** `peer` is the identity that vouches for the tasks that this node adopts. */
  constructor(peer: Peer, coordinator: CoordinatorLink) {
    this.#peer = peer;
    this.#coordinator = coordinator;
    this.#timeout = peer.world.timing.failureDetectionTimeout;
    coordinator.listener = {
      // In a microtask, so that it follows the answer that told of the adoption.
      disowned: (id) => void Promise.resolve().then(() => this.#tasks.delete(id)),
      lost: () => {
        for (const [id, task] of this.#tasks) if (task.status === 'owned') void this.#adopt(id, task, peer.id, true);
      },
    };
    peer.listen(peer.world.subjects.adopters);
    peer.on('owning', ({ ids }, host) => {
      if (host !== peer.id) for (const id of ids) this.#heardOf(this.#entryOf(id), host);
    });
    peer.on('unowned', ({ id }) => {
      const task = this.#entryOf(id);
      if (task.status === 'watched') void this.#adopt(id, task, undefined, true);
    });
    peer.detector.onTick(() => this.#vouch());
    peer.detector.onElapsed((ms) => this.#elapsed(ms));
    // A fault in the store is reported by the sweep.
    removeLeftovers(peer.world.store).catch(ignore);
    void this.#sweep();
  }

  /** Adopts no more, and leaves what it owns to other nodes. */
  stop(): void {
    this.#released = true;
    this.#coordinator.release();
  }

  get #stopped(): boolean {
    return this.#released || this.#peer.closed;
  }

  #entryOf(id: string): Watched {
    const silence = this.#timeout - TICKS_FOR_UNSEEN_OWNER * this.#peer.detector.tickMs;
    const task = this.#tasks.get(id) ?? { host: undefined, silence, status: 'watched', suspicionSpent: false };
    this.#tasks.set(id, task);
    return task;
  }

  #heardOf(task: Watched, host: string | undefined): void {
    Object.assign(task, { host, silence: 0, suspicionSpent: false });
    if (host === undefined || this.#hosts.has(host)) return;
    const watch = this.#peer.detector.watch(host, {
      patience: this.#timeout,
      peerIs: (state) => {
        if (state === 'left') this.#hosts.delete(host);
        if (state === 'suspected') void this.#sweep();
      },
    });
    this.#hosts.set(host, watch);
  }

  #vouch(): void {
    const ids = [...this.#tasks].filter(([, { status }]) => status === 'owned').map(([id]) => id);
    if (ids.length > 0) this.#peer.notify(this.#peer.world.subjects.adopters, { type: 'owning', ids });
  }

  #elapsed(ms: number): void {
    this.#sinceSweep += ms;
    for (const task of this.#tasks.values()) task.silence += ms;
    if (this.#sinceSweep >= this.#timeout || [...this.#tasks.values()].some((task) => this.#isDue(task)))
      void this.#sweep();
  }

  #isDue({ status, silence, host, suspicionSpent }: Watched): boolean {
    const suspected = !suspicionSpent && this.#hosts.get(host ?? '')?.state === 'suspected';
    return status === 'watched' && (silence > this.#timeout || suspected);
  }

  /** An owner also falls silent when its task ends, so the store is asked which tasks are still open. */
  async #sweep(): Promise<void> {
    if (this.#sweeping || this.#stopped) return;
    this.#sweeping = true;
    this.#sinceSweep = 0;
    try {
      const open = new Set(await openTaskIds(this.#peer.world.store));
      for (const [id, { status }] of this.#tasks) {
        if (!open.has(id) && (status === 'watched' || status === 'declined')) this.#tasks.delete(id);
      }
      for (const id of open) {
        const task = this.#entryOf(id);
        if (this.#isDue(task)) void this.#adopt(id, task, task.host, task.silence > this.#timeout);
      }
    } catch (error) {
      const reason = messageOf(error);
      if (reason !== this.#storeFault && !this.#stopped)
        this.#peer.world.log.warn({ reason }, 'cannot look for durable tasks to adopt');
      this.#storeFault = reason;
    }
    this.#sweeping = false;
  }

  async #adopt(id: string, task: Watched, deadHost: string | undefined, certain: boolean): Promise<void> {
    if (this.#stopped) return;
    const { log } = this.#peer.world;
    task.status = 'adopting';
    task.suspicionSpent = true;
    let answer: AdoptionAnswer;
    try {
      answer = await this.#coordinator.adopt({ id, deadHost, certain });
    } catch (error) {
      if (!this.#stopped) log.warn({ taskId: id, reason: messageOf(error) }, 'not adopting a durable task');
      task.status = hasCode(error, 'UNKNOWN_SPI') ? 'declined' : 'watched';
      task.silence = 0;
      return;
    }
    if (answer.outcome === 'ended') this.#tasks.delete(id);
    task.status = answer.outcome === 'adopted' ? 'owned' : answer.outcome === 'not-served' ? 'declined' : 'watched';
    if (answer.outcome === 'owned' && (answer.host !== deadHost || certain)) this.#heardOf(task, answer.host);
    if (answer.outcome !== 'adopted') return;
    log.info({ taskId: id }, 'adopted a durable task');
    this.#vouch();
  }
}

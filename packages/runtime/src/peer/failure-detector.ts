import { Chart, type InterpreterOptions, peerMachine, VirtualActor } from '@rekindle/core';
import type { TransportEvent } from '@rekindle/protocol';
import type { StateValueFrom } from 'xstate';
import { Alarm } from '../support/waiting.js';
import type { Surroundings } from './surroundings.js';

const TICKS_PER_TIMEOUT = 10;
const LONGEST_TICK = 500;
const PROBE_INTERVAL = 30;
/** About 150 ms of probes, in which a peer whose link was only reset has time to come back. */
const MISSES_TO_SUSPECT = 6;
/** What a distant peer needs on top of that: word of the reset, TCP, the greeting, TLS, signing in and subscribing. */
const ROUND_TRIPS_TO_RECONNECT = 6;

export type PeerState = StateValueFrom<typeof peerMachine>;

export interface Watcher {
  /** How long the peer may be silent before it has left. A distant one also gets the time to reconnect. */
  readonly patience: number;
  /** Whether work depends on the peer now, which makes it worth probing often. */
  isUrgent?(): boolean;
  peerIs(state: PeerState): void;
}

const chart = new Chart(peerMachine);

export class Watch extends VirtualActor<typeof peerMachine> {
  readonly watcher: Watcher;
  readonly probeSubject: string;
  /** Counts only time in which our own messages were getting through. */
  silence = 0;
  misses = 0;
  heardSinceProbe = true;
  /** From the peer to its broker and back, as it last said. */
  roundTripMs = 0;

  constructor(watcher: Watcher, probeSubject: string) {
    super(chart);
    this.watcher = watcher;
    this.probeSubject = probeSubject;
  }

  get reconnectMs(): number {
    return ROUND_TRIPS_TO_RECONNECT * this.roundTripMs;
  }

  protected logic(): typeof peerMachine {
    return peerMachine;
  }

  protected initialContext(): object {
    return {};
  }

  protected interpreterOptions(): InterpreterOptions {
    return {};
  }

  protected entered(state: PeerState): void {
    this.watcher.peerIs(state);
  }
}

/**
 * Tells when other peers have gone, in two ways.
 *
 * Silence is measured by a clock that advances only when our own echo comes back from the broker,
 * so our own pause, backlog or outage is never held against another. Probes are faster, since the
 * broker says at once that nobody listens, but they give only suspicion: a reset link looks the same.
 */
export class FailureDetector {
  readonly tickMs: number;
  readonly #world: Surroundings;
  readonly #sendEcho: (sentAt: number) => void;
  readonly #watches = new Map<string, Watch>();
  readonly #tickListeners: (() => void)[] = [];
  readonly #elapsedListeners: ((ms: number) => void)[] = [];
  readonly #ticker: Alarm;
  readonly #prober: Alarm;
  readonly #stopListening: () => void;
  #lastEcho = 0;
  #echoesAwaited = 0;
  /** How long the last two echoes took. */
  #echoTrips: [number, number] = [0, 0];
  #nextProbeAt = 0;
  #lastHeardId = '';
  #lastHeardRoundTripMs = 0;
  #distrustProbesUntil = 0;
  #stopped = false;

  constructor(world: Surroundings, sendEcho: (sentAt: number) => void) {
    this.#world = world;
    this.#sendEcho = sendEcho;
    this.tickMs = Math.min(LONGEST_TICK, world.timing.failureDetectionTimeout / TICKS_PER_TIMEOUT);
    this.#ticker = new Alarm(world.clock);
    this.#prober = new Alarm(world.clock);
    this.#ticker.set(this.tickMs, this.#tick);
    this.#stopListening = world.transport.onEvent((event) => this.#transportSays(event));
  }

  /**
   * Whether our own echoes are held up, as behind one large message on a slow link. Others' heartbeats are then held up
   * too. After a few timeouts it is no longer true: a process that hears nothing for so long is of no use.
   */
  get isBehind(): boolean {
    return (
      this.#echoesAwaited > 2 && this.#echoesAwaited * this.tickMs <= 3 * this.#world.timing.failureDetectionTimeout
    );
  }

  /** Called at every heartbeat, and at once after a reconnect. */
  onTick(listener: () => void): void {
    this.#tickListeners.push(listener);
  }

  /** Called as time passes in which others could have been heard. */
  onElapsed(listener: (ms: number) => void): void {
    this.#elapsedListeners.push(listener);
  }

  watch(peerId: string, watcher: Watcher): Watch {
    const watch = new Watch(watcher, this.#world.subjects.probe(peerId));
    // A watch usually begins with a frame from its peer.
    if (peerId === this.#lastHeardId) watch.roundTripMs = this.#lastHeardRoundTripMs;
    this.#watches.set(peerId, watch);
    return watch;
  }

  unwatch(peerId: string): void {
    this.#watches.delete(peerId);
  }

  /** How long a peer that probes cannot find has been silent. 0 for any other. */
  suspectedFor(peerId: string): number {
    const watch = this.#watches.get(peerId);
    return watch?.state === 'suspected' ? watch.silence : 0;
  }

  /** 0 for a peer that is not watched. */
  silenceOf(peerId: string): number {
    return this.#watches.get(peerId)?.silence ?? 0;
  }

  heard(peerId: string, roundTripMs?: number): void {
    const watch = this.#watches.get(peerId);
    if (!watch) {
      this.#lastHeardId = peerId;
      this.#lastHeardRoundTripMs = roundTripMs ?? 0;
      return;
    }
    watch.roundTripMs = roundTripMs ?? watch.roundTripMs;
    watch.silence = 0;
    watch.misses = 0;
    watch.heardSinceProbe = true;
    watch.send({ type: 'HEARD' });
  }

  /** Starts fast probing, which goes on while any watch is urgent. */
  hurry(): void {
    if (!this.#prober.isSet && !this.#stopped) this.#prober.set(PROBE_INTERVAL, this.#probeUrgent);
  }

  echoed(sentAt: number): void {
    const now = this.#world.clock.now();
    this.#echoesAwaited = 0;
    this.#echoTrips = [this.#echoTrips[1], now - sentAt];
    // Echoes that a frozen broker held back arrive together, and count once.
    if (now - this.#lastEcho < this.tickMs / 2) return;
    this.#lastEcho = now;
    for (const [peerId, watch] of this.#watches) {
      watch.silence += this.tickMs;
      if (watch.silence <= watch.watcher.patience + watch.reconnectMs) continue;
      this.#watches.delete(peerId);
      watch.send({ type: 'SILENT' });
    }
    for (const listener of this.#elapsedListeners) listener(this.tickMs);
  }

  stop(): void {
    this.#stopped = true;
    this.#ticker.clear();
    this.#prober.clear();
    this.#watches.clear();
    this.#stopListening();
  }

  readonly #tick = (): void => {
    this.#ticker.set(this.tickMs, this.#tick);
    if (this.#watches.size > 0 || this.#elapsedListeners.length > 0) {
      this.#echoesAwaited++;
      this.#sendEcho(this.#world.clock.now());
    }
    for (const watch of this.#watches.values()) this.#probe(watch);
    for (const listener of this.#tickListeners) listener();
  };

  readonly #probeUrgent = (): void => {
    const now = this.#world.clock.now();
    // On a slow or busy link the answers are late anyway, and probing many peers would take much of it.
    const isDue = now >= this.#nextProbeAt;
    if (isDue) this.#nextProbeAt = now + Math.min(...this.#echoTrips) / 2;
    for (const watch of this.#watches.values()) {
      if (watch.state !== 'doubted' && !(watch.state === 'alive' && watch.watcher.isUrgent?.())) continue;
      this.hurry();
      if (!isDue && watch.state === 'alive') continue;
      if (!watch.heardSinceProbe) this.#probe(watch);
      watch.heardSinceProbe = false;
    }
  };

  #probe(watch: Watch): void {
    if (watch.state !== 'suspected') this.#world.transport.probe(watch.probeSubject);
  }

  #transportSays(event: TransportEvent): void {
    if (event.type === 'no-listener') this.#missed(event.subject.slice(event.subject.lastIndexOf('.') + 1));
    else if (event.type !== 'refused' && event.type !== 'denied') this.#disturbed();
    if (event.type === 'reconnected') this.#tick();
  }

  #missed(peerId: string): void {
    const watch = this.#watches.get(peerId);
    if (!watch || this.#world.clock.now() < this.#distrustProbesUntil) return;
    // An origin that had long been silent is blocked, and the broker has dropped it as a slow consumer.
    const { failureDetectionTimeout } = this.#world.timing;
    const longSilent = watch.silence > Math.max(failureDetectionTimeout / 2, 2 * LONGEST_TICK);
    const mayBeBlocked = longSilent && watch.watcher.patience > failureDetectionTimeout;
    if (mayBeBlocked && watch.state === 'alive') return;
    watch.heardSinceProbe = false;
    const tolerated = MISSES_TO_SUSPECT + Math.floor(watch.reconnectMs / PROBE_INTERVAL);
    watch.send({ type: ++watch.misses < tolerated ? 'UNREACHABLE' : 'STILL_UNREACHABLE' });
    this.hurry();
  }

  /** Others are reconnecting too, so each gets a whole timeout afresh. */
  #disturbed(): void {
    this.#distrustProbesUntil = this.#world.clock.now() + this.#world.timing.failureDetectionTimeout;
    for (const watch of this.#watches.values()) {
      watch.silence = 0;
      watch.misses = 0;
      watch.send({ type: 'OWN_LINK_DISTURBED' });
    }
  }
}

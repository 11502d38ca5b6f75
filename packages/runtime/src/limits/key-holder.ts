import { type Clock, hasCode } from '@rekindle/core';
import type { Peer } from '../peer/peer.js';
import { Alarm, delay } from '../support/waiting.js';
import { Census, type CensusRoster } from './census.js';
import { Ledger } from './ledger.js';
import { OwnClaim } from './own-claim.js';
import type { PermitPool, PoolOwner } from './permit-pool.js';
import { type Claim, type Holder, type Limit, type LimitKind, NO_CLAIM } from './records.js';

/** Of `failureDetectionTimeout`. The rest of that is for nodes to count a dead holder's attempts. */
const LEASE = 0.6;
/** A distant store gets this many of its round trips on top. */
const LEASE_ROUND_TRIPS = 4;
/** Tasks that follow one another find the share still there. */
const IDLE_TICKS_TO_RETIRE = 2;
const CLASHES_BEFORE_WAITING = 2;
const NEVER = Number.NEGATIVE_INFINITY;

export interface HolderHost {
  readonly peer: Pick<Peer, 'id' | 'world' | 'closed' | 'atTurnEnd' | 'notify' | 'tell'>;
  readonly roster: CensusRoster;
  newId(): string;
}

/** Attempts of a durable task that go on without this origin. */
interface LeftRunning {
  readonly task: string;
  /** One for each attempt. */
  readonly nodes: readonly string[];
  /** Gives their permits back, once they are counted in an entry of their own. */
  release(): void;
}

/**
 * An origin's dealings with the others that use one key. It keeps an entry in the key's ledger, and renews it at each
 * heartbeat. A share shrinks before the ledger says so and grows only after, so the shares never add up to more than the limit.
 */
export class KeyHolder implements PoolOwner {
  readonly key: string;
  readonly clock: Clock;
  /** It takes no more runs, and ends once it has stored what it leaves behind. */
  isRetired = false;
  hasEnded = false;

  readonly #host: HolderHost;
  readonly #id: string;
  readonly #ledger: Ledger;
  readonly #census: Census;
  readonly #claims: OwnClaim[] = [];
  readonly #leftRunning: LeftRunning[] = [];
  readonly #holdEnd: Alarm;
  #leaseUntil = NEVER;
  #holdUntil = NEVER;
  /** What this origin's own jobs have asked for, and how much of that the ledger has. */
  #ownHold = { until: NEVER, since: 0, stored: NEVER };
  #version = 0;
  #idleTicks = 0;
  #isNewTick = false;
  /** How long the last two writes took. */
  #trips: [number, number] = [0, 0];
  #syncing: Promise<void> | undefined;
  #needsSync = false;
  #isStoreAway = false;

  constructor(host: HolderHost, key: string) {
    const { peer, roster } = host;
    this.key = key;
    this.clock = peer.world.clock;
    this.#host = host;
    this.#id = host.newId();
    this.#ledger = new Ledger(peer.world, key, this.#id);
    this.#census = new Census(peer, roster, key);
    this.#holdEnd = new Alarm(this.clock);
  }

  /* For runs. */

  /** How much longer it may let jobs start, in ms. */
  get leaseLeft(): number {
    return this.#host.peer.closed ? 0 : this.#leaseUntil - this.clock.now();
  }

  get isHeldBack(): boolean {
    return this.clock.now() < this.#holdUntil;
  }

  /** Whether another origin waits for permits. */
  get isContested(): boolean {
    return this.#ledger.rivals.some(
      ({ rateLimit, concurrencyLimit }) => rateLimit?.isWaiting || concurrencyLimit?.isWaiting,
    );
  }

  /** Throws if a running task has another limit. */
  poolFor(kind: LimitKind, limit: Limit): PermitPool {
    const claim = this.#claimOf(kind) ?? new OwnClaim(this.key, kind, limit, this);
    if (!this.#claims.includes(claim)) this.#claims.push(claim);
    claim.setLimit(limit);
    this.#idleTicks = 0;
    return claim.pool;
  }

  holdBack(ms: number): void {
    this.#ownHold.until = Math.max(this.#ownHold.until, this.clock.now() + ms);
    this.#ownHold.since = this.#version + 1;
    this.#holdAtLeast(ms);
    this.#syncSoon();
  }

  leaveRunning(attempts: LeftRunning): void {
    this.#leftRunning.push(attempts);
    this.#syncSoon();
  }

  /* For its pools. */

  get isOpen(): boolean {
    return this.leaseLeft > 0 && !this.isHeldBack;
  }

  atTurnEnd(work: () => void): void {
    this.#host.peer.atTurnEnd(work);
  }

  poolSettled(): void {
    // A sync ends by serving the pools, so they are looked at again then.
    if (this.#syncing) return;
    if (this.#claims.some((claim) => claim.isOutdated(this.#ledger.rivals, this.isOpen))) this.#syncSoon();
  }

  /* For the origin. */

  tick(): void {
    this.#isNewTick = true;
    this.#isStoreAway = false;
    for (const { pool } of this.#claims) pool.tick();
    if (this.#hasRuns) this.#idleTicks = 0;
    else if (++this.#idleTicks > IDLE_TICKS_TO_RETIRE) void this.retire();
    this.#syncSoon();
  }

  ledgerChanged(): void {
    this.#ledger.doubt();
    this.#syncSoon();
  }

  attemptsCounted(holder: string, nodeId: string, count: number): void {
    if (this.#census.answered(holder, nodeId, count)) this.#syncSoon();
  }

  /** Gives up its shares, unless a run still needs them. */
  async retire(): Promise<void> {
    if (this.#hasRuns) return;
    this.isRetired = true;
    this.#syncSoon();
    await this.#syncing;
  }

  end(): void {
    this.isRetired = this.hasEnded = true;
    this.#leaseUntil = NEVER;
    this.#holdEnd.clear();
    for (const { pool } of this.#claims) pool.close();
  }

  get #hasRuns(): boolean {
    return this.#claims.some(({ pool }) => pool.runs.size > 0);
  }

  #claimOf(kind: LimitKind): OwnClaim | undefined {
    return this.#claims.find((claim) => claim.kind === kind);
  }

  #holdAtLeast(ms: number): void {
    if (ms <= 0 || this.hasEnded || this.clock.now() + ms <= this.#holdUntil) return;
    this.#holdUntil = this.clock.now() + ms;
    const resume = (): void => {
      // A timer can fire a little early.
      if (this.isHeldBack) this.#holdEnd.set(Math.ceil(this.#holdUntil - this.clock.now()), resume);
      else for (const { pool } of this.#claims) pool.serveSoon();
    };
    resume();
  }

  #syncSoon(): void {
    if (this.hasEnded || this.#isStoreAway) return;
    this.#needsSync = true;
    this.#syncing ??= this.#keepSyncing();
  }

  async #keepSyncing(): Promise<void> {
    const { random } = this.#host.peer.world;
    try {
      for (let clashes = 0; this.#needsSync && !this.hasEnded; ) {
        if (clashes > CLASHES_BEFORE_WAITING) await delay(this.clock, random() * clashes * (1 + this.#roundTripMs));
        this.#needsSync = false;
        clashes = (await this.#sync()) ? 0 : clashes + 1;
        this.#needsSync ||= clashes > 0;
      }
    } catch (error) {
      this.#isStoreAway = true;
      if (!hasCode(error, 'STORE_UNAVAILABLE')) this.#fail(error);
    }
    this.#syncing = undefined;
  }

  #fail(error: unknown): void {
    this.end();
    for (const { pool } of this.#claims) for (const run of [...pool.runs]) run.fail(error);
  }

  get #roundTripMs(): number {
    return Math.min(...this.#trips);
  }

  /** Gives `false` if another holder wrote first. */
  async #sync(): Promise<boolean> {
    const ledger = this.#ledger;
    const { store } = this.#host.peer.world;
    const writtenAt = await store.now();
    if (!ledger.isCurrent) await ledger.read(writtenAt);
    if (this.hasEnded) return true;
    for (const attempts of this.#leftRunning.splice(0)) this.#setApart(attempts, writtenAt);
    if (this.isRetired) return this.#leave(writtenAt);
    for (const other of ledger.others) this.#holdAtLeast(other.holdMs);

    const isNewTick = this.#isNewTick;
    const hold = this.#ownHold.until;
    const steps = this.#claims.map((claim) => ({ claim, decision: claim.decide(this.#id, ledger.others, isNewTick) }));
    const news = steps.map(({ claim, decision }) => claim.newsIn(decision));
    const isUrgent = news.includes('urgent') || hold > this.#ownHold.stored || ledger.hasAdditions;
    if (isUrgent || isNewTick || news.includes('some')) {
      const sentAt = this.clock.now();
      const lease =
        LEASE * this.#host.peer.world.timing.failureDetectionTimeout + LEASE_ROUND_TRIPS * this.#roundTripMs;
      const leaseMs = Math.ceil(Math.max(lease, this.leaseLeft));
      const claims = steps.map(({ claim, decision }) => [claim, decision.claim] as const);
      if (!(await this.#write(writtenAt, leaseMs, claims, isUrgent))) return false;
      this.#leaseUntil = this.hasEnded ? NEVER : sentAt + leaseMs;
      this.#trips = [this.#trips[1], this.clock.now() - sentAt];
      this.#ownHold.stored = hold;
    }
    for (const { claim, decision } of steps) claim.stored(decision);
    const concurrency = this.#claimOf('concurrencyLimit')?.pool;
    if (isNewTick && concurrency) this.#census.ask(ledger.others, concurrency.runsInLine > 0);
    if (isNewTick) this.#isNewTick = false;
    return true;
  }

  async #leave(writtenAt: number): Promise<boolean> {
    const claims = this.#claims.map((claim) => [claim, claim.lastClaim()] as const);
    const hasLeft = await this.#write(writtenAt, 0, claims, true);
    if (hasLeft) this.end();
    return hasLeft;
  }

  async #write(writtenAt: number, leaseMs: number, claims: (readonly [OwnClaim, Claim])[], tellsRivals: boolean) {
    const { peer } = this.#host;
    const now = this.clock.now();
    const holdMs = Math.ceil(Math.max(0, this.#ownHold.until - now));
    const byKind = claims.map(([{ kind, pool }, claim]) => [
      kind,
      { ...claim, cooling: pool.cooling.storedAt(now, leaseMs) },
    ]);
    const entry = {
      id: this.#id,
      origin: peer.id,
      version: ++this.#version,
      writtenAt,
      leaseMs,
      holdMs,
      holdSince: this.#ownHold.since,
    };
    if (!(await this.#ledger.write({ ...entry, ...Object.fromEntries(byKind) }))) return false;
    if (tellsRivals)
      for (const { origin } of this.#ledger.rivals) peer.tell(origin, { type: 'limit-changed', key: this.key });
    return true;
  }

  #setApart({ task, nodes, release }: LeftRunning, writtenAt: number): void {
    const { pool } = this.#claimOf('concurrencyLimit') as OwnClaim;
    release();
    pool.setShare(Math.max(0, pool.share - nodes.length), pool.fairShare);
    const entry: Holder = {
      ...{ id: this.#host.newId(), origin: this.#host.peer.id, version: 1, writtenAt, leaseMs: 0, holdMs: 0 },
      concurrencyLimit: { ...NO_CLAIM, share: nodes.length },
      leftRunning: { task, nodes: [...new Set(nodes)] },
    };
    this.#ledger.add(entry);
  }
}

import { invalidOption } from '@rekindle/core';
import { type Decision, decide } from './claims.js';
import type { OtherHolder } from './other-holder.js';
import { PermitPool, type PoolOwner } from './permit-pool.js';
import { type Claim, type Holder, isSameLimit, type Limit, type LimitKind, NO_CLAIM } from './records.js';

function describe({ jobs, per }: Limit): string {
  return per > 0 ? `${jobs} jobs per ${per} ms` : `${jobs} jobs`;
}

/** One limit of a key on one origin: its pool, and what the ledger says of that. */
export class OwnClaim {
  readonly kind: LimitKind;
  readonly pool: PermitPool;
  readonly #key: string;
  #stored: Decision | undefined;

  constructor(key: string, kind: LimitKind, limit: Limit, owner: PoolOwner) {
    this.#key = key;
    this.kind = kind;
    this.pool = new PermitPool(limit, owner);
  }

  /** A key's limit can change while no task uses it. */
  setLimit(limit: Limit): void {
    const { pool } = this;
    if (isSameLimit(limit, pool.limit)) return;
    if (pool.runs.size > 0) throw this.#twoLimits(limit, pool.limit);
    pool.limit = limit;
    pool.setShare(0, 0);
    this.#stored = undefined;
  }

  /** Whether the pool's needs have changed in a way that should not wait for the next heartbeat. */
  isOutdated(rivals: readonly Holder[], isOpen: boolean): boolean {
    const { pool } = this;
    const { isWaiting, share } = pool;
    if (!this.#stored) return isWaiting;
    const isContested = rivals.some((rival) => rival[this.kind]?.isWaiting);
    if (isWaiting !== this.#stored.claim.isWaiting && (isWaiting || isContested)) return true;
    if (pool.inUse < share && (share > pool.fairShare || (isContested && pool.runs.size === 0))) return true;
    return isOpen && this.#stored.mayGrow && pool.runsInLine > 0;
  }

  /** Gives up at once what it should not have. It may use more only once that is `stored`. */
  decide(id: string, others: readonly OtherHolder[], isNewTick: boolean): Decision {
    const { pool, kind } = this;
    const decision = decide({ id, kind, pool, stored: this.#stored?.claim, others, isNewTick });
    const { contradiction, share, fairShare } = decision;
    if (contradiction) for (const run of [...pool.runs]) run.fail(this.#twoLimits(pool.limit, contradiction));
    pool.setShare(Math.min(pool.share, share), fairShare);
    return decision;
  }

  /** `urgent` news is what others are waiting to hear. */
  newsIn({ claim, share }: Decision): 'urgent' | 'some' | 'none' {
    const before = this.#stored?.claim ?? NO_CLAIM;
    if (claim.share < before.share || claim.isWaiting !== before.isWaiting) return 'urgent';
    return share === this.#stored?.share && isSameLimit(claim.limit, before.limit) ? 'none' : 'some';
  }

  stored(decision: Decision): void {
    const { limit = this.pool.limit } = decision.claim;
    if (!isSameLimit(limit, this.pool.limit)) return;
    this.#stored = decision;
    this.pool.setShare(decision.share, decision.fairShare);
  }

  /** What it leaves behind when it has no runs left. */
  lastClaim(): Claim {
    return { ...NO_CLAIM, share: this.pool.spent };
  }

  #twoLimits(wanted: Limit, inForce: Limit): Error {
    return invalidOption(
      `The ${this.kind} of the key "${this.#key}" is given as ${describe(wanted)}, but a running task has it as ${describe(inForce)}. ` +
        'Give them the same limit or different keys. To change a limit, let the tasks that use it end first.',
    );
  }
}

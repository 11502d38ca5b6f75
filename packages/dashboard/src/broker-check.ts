import type { Grid } from 'rekindle';

const CHECK_INTERVAL = 2000;
const PATIENCE = 4000;

/** A grid keeps its last reports while its NATS server is away, so only asking the server shows that they are old. */
export class BrokerCheck {
  gridName: string | undefined;
  readonly #grid: Grid;
  #askedAt = Number.NEGATIVE_INFINITY;
  #state: 'asking' | 'answered' = 'answered';
  #failed = false;

  constructor(grid: Grid) {
    this.#grid = grid;
  }

  /** Goes by the last answer, and asks again when that is due. */
  isReachable(now: number): boolean {
    if (this.#state === 'asking') this.#failed ||= now - this.#askedAt > PATIENCE;
    else if (now - this.#askedAt >= CHECK_INTERVAL) void this.#ask(now);
    return !this.#failed;
  }

  async #ask(now: number): Promise<void> {
    this.#askedAt = now;
    this.#state = 'asking';
    const diagnosis = await this.#grid.admin.diagnose({ quick: true }).catch(() => undefined);
    this.gridName = diagnosis?.grid ?? this.gridName;
    this.#failed = diagnosis === undefined;
    this.#state = 'answered';
  }
}

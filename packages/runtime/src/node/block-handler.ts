import { BATCH_GATE } from '../ipc/start-gates.js';
import type { BatchTable } from './batch-table.js';
import type { BatchHost, HostedBatch } from './hosted-batch.js';
import { BLOCKED_AFTER, type Block, STALLED_AFTER } from './thread-monitor.js';

/** A kill fails for good the jobs that may not run again, so a stopped job's block gets this long to end by itself. */
const UNREPEATABLE_PATIENCE = 10_000;

type Batches = Pick<BatchTable, 'size' | 'awaited' | 'lastId' | 'get' | 'running'>;

/** Gets out of a blocked executor whatever can go, and says what must become of the executor. */
export class BlockHandler {
  readonly #batches: Batches;
  readonly #executor: Pick<BatchHost, 'shut'>;
  readonly #abortGrace: number;
  /** The last batch that was sent before the latest attempt to take unstarted ones back. */
  #withdrawnUpTo: number;

  /** Batches up to `keptUpTo` are never taken back. */
  constructor(batches: Batches, executor: Pick<BatchHost, 'shut'>, abortGrace: number, keptUpTo: number) {
    this.#batches = batches;
    this.#executor = executor;
    this.#abortGrace = abortGrace;
    this.#withdrawnUpTo = keptUpTo;
  }

  /** Call it at each probe while the block lasts. */
  handle(block: Block): 'wait' | 'stand-in' | 'kill' {
    if (block.ms < BLOCKED_AFTER) return 'wait';
    if (this.#withdrawnUpTo < this.#batches.lastId) {
      this.#withdrawUnstarted();
      return 'wait';
    }
    const holder = this.#batches.get(block.holder);
    const running = this.#batches.running();
    // A `setup()` that blocks has a limit of its own, and another executor would only run it again.
    if (!holder && running.some(({ isInSetup }) => isInSetup)) return 'wait';
    if (block.ms >= this.#patienceWith(holder, running)) return 'kill';
    for (const batch of running) if (batch !== holder) batch.heldUp(block, running.length);
    return block.ms < STALLED_AFTER ? 'wait' : 'stand-in';
  }

  /** How long `holder` may block the thread before the executor is killed. */
  #patienceWith(holder: HostedBatch | undefined, running: readonly HostedBatch[]): number {
    if (!holder?.isAbandoned) return this.#batches.awaited === 0 ? STALLED_AFTER : Number.POSITIVE_INFINITY;
    const wouldLoseJobs = running.some((batch) => batch.unreportedAt()?.task.rules.repeatable === false);
    return Math.max(this.#abortGrace, wouldLoseJobs ? UNREPEATABLE_PATIENCE : 0);
  }

  #withdrawUnstarted(): void {
    // Batches start in order, so the unstarted ones are among the last `size` that were sent.
    const { size, lastId } = this.#batches;
    const firstId = lastId - size + 1;
    this.#withdrawnUpTo = lastId;
    this.#executor.shut({ cell: BATCH_GATE.cell, first: BATCH_GATE.first + firstId }, size, ({ started }) => {
      for (let id = firstId + started; id <= lastId; id++) this.#batches.get(id)?.withdrawn();
    });
  }
}

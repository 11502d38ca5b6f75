import { type CheckpointScope, type CheckpointSpi, GridError, messageOf } from '@rekindle/core';
import { type MessageOf, type Sealed, sealedFromBytes, sealedToBytes, sizeOf, type ToOrigin } from '@rekindle/protocol';
import { answerOf } from '../support/calls.js';
import { ignore } from '../support/waiting.js';
import type { Member } from './member.js';
import type { TaskRun } from './task-run.js';

type CheckpointRequest = MessageOf<ToOrigin, 'checkpoint'>;

export function checkpointRefused(): GridError {
  return new GridError(
    'CHECKPOINT_REFUSED',
    'This attempt has been superseded, so its checkpoints are refused. Let it end.',
  );
}

/** Checkpoints pass through the origin, the one place that knows for certain which attempt is current. */
export function answerCheckpoint(member: Member, message: CheckpointRequest): void {
  const placement = member.placements.get(message.ticket);
  const straggler = placement?.job.straggler;
  if (straggler && (straggler === placement || message.action === 'save')) straggler.lostCheckpoints = true;
  const job = placement?.lostCheckpoints ? undefined : placement?.job;
  const work = job ? job.run.checkpoints.perform(job.index, message) : Promise.reject(checkpointRefused());
  void answerOf(work).then((answer) =>
    member.send({ type: 'checkpoint-answer', request: message.request, ...answer }, sizeOf(answer.value)),
  );
}

/** One run's checkpoints. */
export class CheckpointDesk {
  readonly #run: TaskRun;
  readonly #spi: CheckpointSpi;
  readonly #scope: CheckpointScope;
  /** Each job's latest request, so that a new attempt's load follows the old one's last save. */
  readonly #latest = new Map<number, Promise<void>>();
  #cleared: Promise<void> | undefined;

  constructor(run: TaskRun, scope: CheckpointScope) {
    this.#run = run;
    this.#spi = run.kind.spis.checkpoints.spi;
    this.#scope = scope;
  }

  perform(index: number, request: CheckpointRequest): Promise<Sealed> {
    const work = (this.#latest.get(index) ?? Promise.resolve()).then(() => this.#perform(index, request));
    const settled = work.then(ignore, ignore).then(() => {
      if (this.#latest.get(index) === settled) this.#latest.delete(index);
    });
    this.#latest.set(index, settled);
    return work;
  }

  /** Never rejects: the task's outcome does not depend on it. */
  clear(): Promise<void> {
    this.#cleared ??= Promise.all(this.#latest.values())
      .then(() => this.#spi.clear(this.#scope))
      .catch((error) => this.#run.log.warn({ reason: messageOf(error) }, 'could not remove checkpoints'));
    return this.#cleared;
  }

  async #perform(index: number, { action, key, value }: CheckpointRequest): Promise<Sealed> {
    if (action === 'load') {
      const bytes = await this.#spi.load(this.#scope, index, key);
      return bytes ? sealedFromBytes(bytes) : undefined;
    }
    if (this.#run.journal && !(await this.#run.journal.confirmOwnership())) throw checkpointRefused();
    await this.#spi.save(this.#scope, index, key, sealedToBytes(value));
    return undefined;
  }
}

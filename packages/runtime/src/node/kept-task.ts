import type { Sealed } from '@rekindle/protocol';
import type { AttemptEnding, HandoverRecord } from '../durable/records.js';
import type { NodeJob } from './node-job.js';
import type { Session, SharedData } from './session.js';

const RANKS = { failed: 0, returned: 0, underWay: 1, done: 2 } as const;

/** What a node holds of one durable task: attempts that are under way, and endings that no journal has yet. */
export class KeptTask {
  readonly id: string;
  readonly submission: string;
  readonly isRepeatable: boolean;
  readonly attempts = new Map<NodeJob, AttemptEnding | undefined>();
  /** Of its latest owner. */
  term = 0;
  /** `undefined` while it has none. */
  owner: Session | undefined;
  /** What a new owner has been offered, and has yet to choose from. */
  offered: readonly NodeJob[] | undefined;
  /** The shared data that earlier owners sent, which their attempts may still read. */
  readonly inherited: SharedData[] = [];
  /** What one of its jobs took, on average. */
  ms = 0;

  constructor(id: string, submission: string, isRepeatable: boolean) {
    this.id = id;
    this.submission = submission;
    this.isRepeatable = isRepeatable;
  }

  rankOf(job: NodeJob): number {
    return RANKS[this.attempts.get(job)?.type ?? 'underWay'];
  }

  valueOf(job: NodeJob): { readonly value: Sealed } | undefined {
    const ending = this.attempts.get(job);
    return ending?.type === 'done' ? ending : undefined;
  }

  /** The attempts that have ended, in the form in which they are stored. */
  endings(): HandoverRecord['attempts'] {
    return [...this.attempts].flatMap(([{ index, task }, ending]) =>
      ending ? { index, number: task.attempt, term: task.rules.term, ending } : [],
    );
  }
}

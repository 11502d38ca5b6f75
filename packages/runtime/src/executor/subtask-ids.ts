import { hash } from 'node:crypto';
import { Fingerprint } from '@rekindle/protocol';

/** Past this, an id would grow with each level of nesting until no subject could hold it. */
const LONGEST_STEM = 200;

const short = (text: string): string => hash('sha256', text, 'hex').slice(0, 16);

/** Names one attempt's subtasks by what they are, so that every attempt at the job gives them the same ids in any order. */
export class SubtaskIds {
  readonly #stem: string;
  readonly #calls = new Map<string, number>();

  constructor(jobId: string) {
    this.#stem = jobId.length > LONGEST_STEM ? short(jobId) : jobId;
  }

  next(name: string, input: unknown): string {
    const key = short(Fingerprint.of([name, input]));
    const calls = (this.#calls.get(key) ?? 0) + 1;
    this.#calls.set(key, calls);
    return `${this.#stem}/${key}${calls > 1 ? `-${calls}` : ''}`;
  }
}

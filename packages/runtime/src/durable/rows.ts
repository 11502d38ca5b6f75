import type { FailureCause, GridError, GridNode, JobEvent, Verdict } from '@rekindle/core';
import { type Sealed, sizeOf, unseal, unsealThrown } from '@rekindle/protocol';
import type { OutcomeColumns, RowKind } from './records.js';

/** The rows of the next batch. */
export class Rows {
  readonly columns: OutcomeColumns = { indexes: [], nodes: [], attempts: [], causes: [], payloads: [], verdicts: [] };
  bytes = 0;

  get size(): number {
    return this.columns.indexes.length;
  }

  add(index: number, kind: RowKind, node?: GridNode, attempt = 0, payload?: Sealed, cause?: FailureCause): void {
    const { columns } = this;
    columns.indexes.push(index);
    columns.nodes.push(node);
    columns.attempts.push(attempt);
    columns.causes.push(cause);
    columns.payloads.push(payload);
    columns.verdicts.push(kind === 'accept' ? undefined : kind);
    this.bytes += sizeOf(payload);
  }
}

/** The event that a row recorded. `start` and `return` rows are not events. */
export function eventAt(
  { nodes, attempts, causes, payloads, verdicts }: OutcomeColumns,
  at: number,
  isBinding: boolean,
): JobEvent {
  const [cause, encoded, kind = 'accept'] = [causes[at], payloads[at], verdicts[at]];
  if (kind === 'drop') return { type: 'SKIP', recorded: 'skip' };
  if (kind === 'give-up') return { type: 'GIVE_UP', error: unsealThrown(encoded) as GridError };
  const attempt = { number: attempts[at] as number, node: nodes[at] as GridNode };
  const recorded = kind as Verdict;
  return cause
    ? { type: 'FAILURE', attempt, cause, error: unsealThrown(encoded), recorded, isBinding }
    : { type: 'VALUE', attempt, value: unseal(encoded), encoded, bytes: sizeOf(encoded), recorded, isBinding };
}

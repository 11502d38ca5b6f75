import type { Attempt, FailureCause, GridError, GridNode, JobEvent, Verdict } from '@rekindle/core';
import { type Sealed, sizeOf, unseal, unsealThrown } from '@rekindle/protocol';
import type { OutcomeColumns, RowKind } from './records.js';

/** The rows of the next batch. */
export class Rows {
  readonly columns: Required<OutcomeColumns> = {
    indexes: [],
    nodePositions: [],
    nodes: [],
    attempts: [],
    causes: [],
    payloads: [],
    verdicts: [],
  };
  bytes = 0;

  get size(): number {
    return this.columns.indexes.length;
  }

  add(index: number, kind: RowKind, node?: GridNode, attempt = 0, payload?: Sealed, cause?: FailureCause): void {
    const { columns } = this;
    const row = columns.indexes.push(index) - 1;
    columns.nodePositions.push(this.#positionOf(node));
    columns.payloads.push(payload);
    if (attempt !== 1) setRow(columns.attempts, row, attempt);
    if (cause) setRow(columns.causes, row, cause);
    if (kind !== 'accept') setRow(columns.verdicts, row, kind);
    this.bytes += sizeOf(payload);
  }

  #positionOf(node: GridNode | undefined): number {
    const { nodes, nodePositions } = this.columns;
    const previous = nodePositions.at(-1) ?? 0;
    if (nodes.length > 0 && nodes[previous] === node) return previous;
    const known = nodes.indexOf(node);
    return known >= 0 ? known : nodes.push(node) - 1;
  }
}

function setRow<TValue>(column: (TValue | undefined)[], row: number, value: TValue): void {
  while (column.length < row) column.push(undefined);
  column.push(value);
}

export function attemptAt({ attempts, nodes, nodePositions }: OutcomeColumns, at: number): Attempt {
  return { number: attempts[at] ?? 1, node: nodes[nodePositions?.[at] ?? at] as GridNode };
}

/** The event that a row recorded. `start` and `return` rows are not events. */
export function eventAt(columns: OutcomeColumns, at: number, isBinding: boolean): JobEvent {
  const { causes, payloads, verdicts } = columns;
  const [cause, encoded, kind = 'accept'] = [causes[at], payloads[at], verdicts[at]];
  if (kind === 'drop') return { type: 'SKIP', recorded: 'skip' };
  if (kind === 'give-up') return { type: 'GIVE_UP', error: unsealThrown(encoded) as GridError };
  const attempt = attemptAt(columns, at);
  const recorded = kind as Verdict;
  return cause
    ? { type: 'FAILURE', attempt, cause, error: unsealThrown(encoded), recorded, isBinding }
    : { type: 'VALUE', attempt, value: unseal(encoded), encoded, bytes: sizeOf(encoded), recorded, isBinding };
}

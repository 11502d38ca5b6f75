import { inspect } from 'node:util';
import { isSecretField, type JobReport, type NodeReport, REDACTED, redactText, type TaskReport } from '@rekindle/core';
import { type Sealed, unsealAnyTypes } from '@rekindle/protocol';
import type { Questions } from './questions.js';

const LONGEST_PROGRESS = 120;

const isSecret = (key: string, value: unknown): boolean =>
  typeof value !== 'number' && (isSecretField(key) || /token$/i.test(key));

function withoutSecrets(value: unknown, depth: number): unknown {
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  if (depth === 0 || value instanceof Error || ArrayBuffer.isView(value)) return '…';
  const inner = (item: unknown): unknown => withoutSecrets(item, depth - 1);
  if (Array.isArray(value)) return value.map(inner);
  const fields = Object.entries(value).map(([key, item]) => [key, isSecret(key, item) ? REDACTED : inner(item)]);
  return Object.fromEntries(fields);
}

function progressText(sealed: Sealed): string {
  let text: string;
  try {
    const data = withoutSecrets(unsealAnyTypes(sealed), 2);
    text = redactText(typeof data === 'string' ? data : inspect(data, { breakLength: Infinity, compact: true }));
  } catch {
    return '(cannot be read here)';
  }
  return text.length > LONGEST_PROGRESS ? `${text.slice(0, LONGEST_PROGRESS)}…` : text;
}

/** Asks the nodes, which alone know whether an attempt has started. Ages are by each node's own clock. */
export async function findJobs(
  questions: Questions,
  nodes: readonly NodeReport[],
  task: TaskReport,
  most: number,
): Promise<JobReport[]> {
  // A durable task's attempts outlive its owners. Another task's id may also have been an earlier run's.
  const origin = task.durable ? undefined : task.origin?.id;
  const ids = nodes.map(({ id }) => id);
  const replies = await questions.askNodes({ type: 'query-jobs', id: task.id, origin, most }, ids);
  const held = nodes.flatMap(({ id, name, attributes }) =>
    (replies.get(id)?.answer.jobs ?? []).map((job) => ({ ...job, node: { id, name, attributes } })),
  );
  return held
    .sort((a, b) => (b.age ?? -1) - (a.age ?? -1) || a.index - b.index)
    .slice(0, most)
    .map(({ progress, ...job }) => ({
      ...job,
      progress: progress && { age: progress.age, text: progressText(progress.data) },
    }));
}

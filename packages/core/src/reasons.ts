import { isSecretParameter, redactText } from './redact.js';

const LONGEST_REASON = 500;
/** More is read than is kept, so that a credential which straddles the cut is still recognised. */
const READ_AHEAD = 4096;
const MOST_PARTS = 5;
const DEEPEST_CAUSE = 3;

/**
 * Why something failed, whatever was thrown. It is never empty, is free of credentials, and by default is short enough
 * for a log line or another message.
 */
export function messageOf(thrown: unknown, longest = LONGEST_REASON): string {
  let reason: string;
  try {
    reason = redactText(reasonOf(thrown, DEEPEST_CAUSE).slice(0, longest + READ_AHEAD));
  } catch {
    return 'an object that cannot be read';
  }
  return reason.length > longest ? `${reason.slice(0, longest)}…` : reason;
}

function reasonOf(thrown: unknown, depthLeft: number): string {
  if (typeof thrown === 'function') return `the function ${thrown.name || '(anonymous)'}`;
  if (typeof thrown !== 'object' || thrown === null) return String(thrown).trim() ? String(thrown) : 'an empty string';
  const { name, message, stack, cause, errors } = thrown as Record<string, unknown>;
  if (typeof message === 'string' && message.trim()) return message;

  const isError = typeof stack === 'string' && typeof name === 'string';
  const kind = isError ? name : (thrown.constructor?.name ?? 'Object');
  const fields = simpleFieldsOf(thrown, isError);
  const head = fields.length > 0 ? `${kind} { ${fields.join(', ')} }` : kind;
  // A refused connection to a host with several addresses is an AggregateError with no message of its own.
  const inner = [message, ...(Array.isArray(errors) ? errors.slice(0, MOST_PARTS) : []), cause].filter(Boolean);
  if (inner.length > 0 && depthLeft > 0)
    return `${head}: ${inner.map((part) => reasonOf(part, depthLeft - 1)).join('; ')}`;
  return fields.length > 0 ? head : `${kind} with no message`;
}

function simpleFieldsOf(thrown: object, isError: boolean): string[] {
  // These say the most, and may be behind getters.
  const { status, statusCode, code } = thrown as Record<string, unknown>;
  return Object.entries({ status, statusCode, code, ...(ArrayBuffer.isView(thrown) ? {} : thrown) })
    .filter(([key, value]) => ['string', 'number', 'boolean'].includes(typeof value) && !isSecretParameter(key))
    .filter(([key]) => key !== 'message' && !(isError && (key === 'name' || key === 'stack')))
    .slice(0, MOST_PARTS)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
}

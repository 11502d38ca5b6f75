import { framesOf, GridError, type JobAttempt, messageOf } from 'rekindle';
import { CommandError, EXIT } from './exit.js';
import { table } from './table.js';
import { inertLines } from './text.js';

const DEEPEST_CAUSE = 5;
const LONGEST_REASON = 120;
const USAGE_CODES = ['INVALID_OPTION'];

/** Each error in the chain, with the frames that are not Node's or Rekindle's own. */
function causesOf(error: Error, depth = 0): string[] {
  const { cause } = error;
  if (!(cause instanceof Error) || depth === DEEPEST_CAUSE) return [];
  const frames = framesOf(cause).map((frame) => `    ${frame}`);
  // A TransformError's message has the place of the syntax error; its stack is the compiler's.
  const hasTrail = frames.length > 0 && cause.name !== 'TransformError';
  const reason = messageOf(cause, Number.POSITIVE_INFINITY);
  const addsNothing = !hasTrail && error.message.includes(reason);
  const own = addsNothing ? [] : [[`Caused by ${cause.name}: ${reason}`, ...frames].join('\n')];
  return [...own, ...causesOf(cause, depth + 1)];
}

function attemptsTable(attempts: readonly JobAttempt[]): string {
  return table(attempts, {
    ATTEMPT: ({ attempt }) => attempt,
    NODE: ({ node }) => node.name,
    CAUSE: ({ cause }) => cause,
    ERROR: ({ error }) => (error ? messageOf(error).slice(0, LONGEST_REASON) : '-'),
  });
}

function describeFailure(error: unknown): string {
  if (error instanceof CommandError) return `error: ${error.message}`;
  if (!(error instanceof GridError)) return `error: ${(error as Error | undefined)?.stack ?? String(error)}`;
  const attempts = error.attempts?.length ? [attemptsTable(error.attempts)] : [];
  // The NATS client's own errors are already in the message.
  const causes = ['CONNECTION_FAILED', 'ACCESS_DENIED'].includes(error.code) ? [] : causesOf(error);
  return [`error: ${error.message} [${error.code}]`, ...attempts, ...causes].join('\n\n');
}

/** Explains a failure on stderr, and gives the exit code for it. */
export function reportFailure(error: unknown): number {
  process.stderr.write(`${inertLines(describeFailure(error))}\n`);
  if (error instanceof CommandError) return error.exitCode;
  return error instanceof GridError && USAGE_CODES.includes(error.code) ? EXIT.usage : EXIT.failed;
}

import { EXIT, UsageError } from './exit.js';

export function reportFailure(error: unknown): number {
  const { code, message } = error as { code?: string; message: string };
  process.stderr.write(`error: ${message}${code ? ` [${code}]` : ''}\n`);
  return error instanceof UsageError ? EXIT.usage : EXIT.failed;
}

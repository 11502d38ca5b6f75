import { pino } from 'pino';

/** A logger at its most talkative, and all that it has been told. */
export function capturedLog() {
  const entries: any[] = [];
  const logger = pino({ level: 'trace' }, { write: (line) => void entries.push(JSON.parse(line)) });
  return { logger, entries, text: () => JSON.stringify(entries) };
}

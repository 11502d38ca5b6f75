import { destination, type Logger, pino } from 'pino';
import { writeAbove } from './status-line.js';
import { inert } from './text.js';

/** Writes each line before returning, so none is lost at exit. */
export async function createLogger(level: string | undefined): Promise<Logger> {
  if (!process.stderr.isTTY) return pino({ level }, destination({ dest: process.stderr.fd, sync: true }));
  const { prettyFactory } = await import('pino-pretty');
  const pretty = prettyFactory({ colorize: process.stderr.hasColors(), singleLine: true, ignore: 'pid,hostname' });
  const parse = (line: string): object =>
    JSON.parse(line, (_, value) => (typeof value === 'string' ? inert(value) : value));
  return pino({ level }, { write: (line) => writeAbove(pretty(parse(line))) });
}

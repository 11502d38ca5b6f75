import { destination, type Logger, pino } from 'pino';

const STDERR = 2;

/** Writes each line before returning, so none is lost at exit. */
export async function createLogger(level: string | undefined): Promise<Logger> {
  if (!process.stderr.isTTY) return pino({ level }, destination({ dest: STDERR, sync: true }));
  const { default: pretty } = await import('pino-pretty');
  return pino({ level }, pretty({ destination: STDERR, sync: true, singleLine: true, ignore: 'pid,hostname' }));
}

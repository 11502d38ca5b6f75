import type { Clock } from '@rekindle/core';
import type { Logger } from 'pino';

/** The rules that a run is held to. */
export type Rule =
  | 'task-ends'
  | 'serial-answer'
  | 'justified-failure'
  | 'counted-once'
  | 'started-once'
  | 'kept-work'
  | 'culprit-pays'
  | 'topology'
  | 'checkpoint-order'
  | 'job-cap'
  | 'resource-limit'
  | 'no-starvation'
  | 'rate-limit'
  | 'concurrency-limit'
  | 'no-leak'
  | 'no-error';

export interface Violation {
  readonly rule: Rule;
  readonly detail: string;
}

const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'fatal'] as const;

/** All that is recorded of one run. */
export class Story {
  readonly trace: string[] = [];
  readonly violations: Violation[] = [];
  /** How often each kind of thing happened, which shows what a batch of seeds has reached. */
  readonly counts: Record<string, number> = {};
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  note(who: string, what: string): void {
    this.trace.push(`${this.#clock.now()} ${who}: ${what}`);
  }

  count(what: string): void {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
  }

  violated(rule: Rule, detail: string): void {
    this.violations.push({ rule, detail });
    this.note(`VIOLATION of ${rule}`, detail);
  }

  uncaught(error: unknown): void {
    this.violated('no-error', `uncaught: ${(error as Error | undefined)?.stack ?? error}`);
  }

  /** As much of a logger as the runtime uses. */
  loggerFor(who: string): Logger {
    const logger: Record<string, unknown> = { level: 'info', child: () => logger };
    for (const level of LOG_LEVELS) {
      logger[level] = (...parts: unknown[]) => {
        const { err, reason = '', nodeName, peerNodeName = nodeName ?? '' } = Object(parts[0]);
        const line = `${parts.at(-1)} ${peerNodeName} ${err?.stack ?? reason}`.trim();
        if (level === 'error' || level === 'fatal') this.violated('no-error', `${who} logged: ${line}`);
        else this.note(who, `[${level}] ${line}`);
      };
    }
    return logger as unknown as Logger;
  }
}

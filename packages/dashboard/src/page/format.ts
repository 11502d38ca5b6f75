import { html, type TemplateResult } from 'lit-html';
import type { FailureCause } from 'rekindle';

const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export const count = whole.format;

export function counted(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

export function perSecond(rate: number): string {
  return `${rate < 10 ? rate.toFixed(1) : short.format(rate)}/s`;
}

export function duration(ms: number): string {
  if (ms < 1000) return `${count(Math.max(0, ms))} ms`;
  if (ms < 120_000) return `${count(ms / 1000)} s`;
  return ms < 7_200_000 ? `${count(ms / 60_000)} min` : `${count(ms / 3_600_000)} h`;
}

export function clockTime(at: number): string {
  return new Date(at).toLocaleTimeString([], { hourCycle: 'h23' });
}

const CAUSES: Record<FailureCause, string> = {
  exception: 'threw',
  'bad-result': 'bad result',
  crashed: 'crashed',
  timeout: 'timed out',
  'node-left': 'node left',
  rejected: 'rejected',
  interrupted: 'interrupted',
};

export function causeOf({ cause, stolen }: { cause: FailureCause; stolen: boolean }): string {
  return stolen ? 'stolen' : CAUSES[cause];
}

export type Tone = 'good' | 'busy' | 'warn' | 'bad' | 'steal' | 'quiet';

export function badge(text: string, tone: Tone): TemplateResult {
  return html`<span class="badge ${tone}">${text}</span>`;
}

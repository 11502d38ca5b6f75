import { conditionText } from '@rekindle/display';
import { html, type TemplateResult } from 'lit-html';
import type { TaskCondition } from 'rekindle';
import type { TaskRow } from '../view.js';
import { hrefOf } from './address.js';
import type { Actions, TaskChoice } from './state.js';

export function clockTime(at: number): string {
  return new Date(at).toLocaleTimeString([], { hourCycle: 'h23' });
}

/** With the date, unless that is the same as at `now`. */
export function dayAndTime(at: number, now: number): string {
  const day = (time: number): string => new Date(time).toLocaleDateString([], { month: 'short', day: 'numeric' });
  return day(at) === day(now) ? clockTime(at) : `${day(at)}, ${clockTime(at)}`;
}

export type Tone = 'good' | 'busy' | 'warn' | 'bad' | 'steal' | 'quiet';

export function badge(text: string, tone: Tone): TemplateResult {
  return html`<span class="badge ${tone}">${text}</span>`;
}

export const TONES: Readonly<Record<TaskCondition, Tone>> = {
  waiting: 'warn',
  running: 'busy',
  done: 'good',
  'done-with-failures': 'bad',
  failed: 'bad',
  cancelled: 'quiet',
  lost: 'bad',
};

export function conditionBadge(task: Pick<TaskRow, 'condition' | 'state' | 'silentSince'>): TemplateResult {
  return badge(conditionText(task), task.silentSince === undefined ? TONES[task.condition] : 'warn');
}

/** Handles a plain click on a link without a reload. Any other opens a tab or a window, as usual. */
export function inPlace(act: () => void): (event: MouseEvent) => void {
  return (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    act();
  };
}

export function taskLink(task: TaskChoice, text: unknown, { choose }: Actions, job?: number): TemplateResult {
  const href = hrefOf({ task: task.id, run: task.run, job: job?.toString() });
  return html`<a href=${href} @click=${inPlace(() => choose(task, job))}>${text}</a>`;
}

const STEPS: Readonly<Record<string, number>> = {
  ArrowDown: 1,
  ArrowRight: 1,
  ArrowUp: -1,
  ArrowLeft: -1,
  Home: -1e9,
  End: 1e9,
};

/** For a list that is one stop for Tab: the arrow keys, Home and End move among its links. */
export function moveFocus(event: KeyboardEvent): void {
  const step = STEPS[event.key];
  if (step === undefined || event.altKey) return;
  event.preventDefault();
  const links = [...(event.currentTarget as Element).querySelectorAll('a')];
  const next = links[Math.max(0, Math.min(links.length - 1, links.indexOf(event.target as HTMLAnchorElement) + step))];
  for (const link of links) link.tabIndex = link === next ? 0 : -1;
  next?.focus();
}

/** The `tabindex` of the only link of such a list that Tab stops at: the one in focus, or else the `current` one. */
export function tabStopOf(listId: string, hrefs: readonly string[], current: number): (at: number) => number {
  const focused = document.activeElement?.closest(`#${listId} a`)?.getAttribute('href');
  const stop = [hrefs.indexOf(focused ?? ''), current, 0].find((at) => at >= 0);
  return (at) => (at === stop ? 0 : -1);
}

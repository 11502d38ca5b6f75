import { html, type TemplateResult } from 'lit-html';
import { repeat } from 'lit-html/directives/repeat.js';
import type { Frame, TaskRow } from '../view.js';
import { badge, count, counted, duration, perSecond, type Tone } from './format.js';
import type { Update } from './state.js';

const TONES: Record<string, Tone> = { done: 'good', failed: 'bad', cancelled: 'quiet', waitingForNodes: 'warn' };

function timing({ startedAt, endedAt, progress: { total, completed, dropped }, rate }: TaskRow, now: number): string {
  if (endedAt !== undefined) return `took ${duration(endedAt - startedAt)}`;
  if (total === undefined || rate === 0) return `${duration(now - startedAt)} so far`;
  return `${duration((1000 * (total - completed - dropped)) / rate)} left`;
}

function summary(task: TaskRow, now: number): TemplateResult {
  const { completed, dropped, total, created, moves } = task.progress;
  const tone = TONES[task.state] ?? 'busy';
  const facts = [
    total === undefined ? `${counted(completed, 'job')} done` : `${count(completed)} of ${counted(total, 'job')}`,
    perSecond(task.rate),
    timing(task, now),
    dropped > 0 && `${count(dropped)} dropped`,
  ];
  const isOpenEnded = total === undefined && task.endedAt === undefined;
  return html`<span class="title">
      <b>${task.name}</b> <small>${task.id}</small>
      ${moves > 0 ? badge(counted(moves, 'move'), 'warn') : ''}
      ${task.silent ? badge('origin silent', 'warn') : badge(task.state, tone)}
    </span>
    ${
      isOpenEnded
        ? html`<span class="open-ended" title="The total is known once split has ended"></span>`
        : html`<progress class=${tone} max=${(total ?? created) || 1} value=${total === 0 ? 1 : completed + dropped}></progress>`
    }
    <span class="muted">${facts.filter(Boolean).join(' · ')}</span>`;
}

export function tasksPanel({ tasks, now, omitted }: Frame, shown: TaskRow | undefined, update: Update): TemplateResult {
  const item = (task: TaskRow) => html`<li>
    <button type="button" class="task" aria-pressed=${task === shown}
      @click=${() => update({ taskId: task.id, jobIndex: undefined })}>${summary(task, now)}</button>
  </li>`;
  return html`<section aria-labelledby="tasks">
    <h2 id="tasks">Tasks</h2>
    ${
      tasks.length === 0
        ? html`<p class="muted">No task has run lately. Start one:</p>
            <pre>rekindle run tasks.ts &lt;task name&gt; --server &lt;url&gt;</pre>`
        : html`<ul class="scroll">${repeat(tasks, ({ id }) => id, item)}</ul>`
    }
    ${omitted.tasks > 0 ? html`<p class="muted">"rekindle tasks" lists ${counted(omitted.tasks, 'more task')}.</p>` : ''}
  </section>`;
}

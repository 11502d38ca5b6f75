import { html, type TemplateResult } from 'lit-html';
import { repeat } from 'lit-html/directives/repeat.js';
import type { JobMove } from 'rekindle';
import type { TaskRow } from '../view.js';
import { badge, causeOf, clockTime } from './format.js';
import type { PageState, Update } from './state.js';

const JOBS_LISTED = 40;
/** With more than these, the chosen job may be scrolled out of sight. */
const JOBS_IN_SIGHT = 6;

function failedAttempt(move: JobMove): TemplateResult {
  const { attempt, from, to, policy, reason, at, stolen } = move;
  return html`<li class=${stolen ? 'steal' : 'bad'}>
    <div class="title">
      <span>Attempt ${attempt} on <b>${from.name}</b></span> ${badge(causeOf(move), stolen ? 'steal' : 'bad')}
      <small>${clockTime(at)}</small>
    </div>
    ${reason && html`<pre>${reason}</pre>`}
    <div class="muted">Policy <b>${policy}</b> ${to ? html`chose <b>${to.name}</b>` : 'refused to move it'}.</div>
  </li>`;
}

/** Reports tell of a job only when a policy decides, so the last attempt's end is known only from the task's. */
function lastAttempt({ to }: JobMove, { progress }: TaskRow): TemplateResult | undefined {
  if (!to) return undefined;
  const finished = progress.completed === progress.total;
  return html`<li class=${finished ? 'good' : 'busy'}>
    <div class="title"><span>Sent to <b>${to.name}</b></span> ${finished ? badge('finished', 'good') : ''}</div>
  </li>`;
}

function movedJobs(task: TaskRow, moves: readonly JobMove[], chosen: number | undefined, update: Update) {
  const latest = [...new Set(moves.map(({ index }) => index).reverse())].slice(0, JOBS_LISTED);
  const shown = chosen ?? latest[0];
  if (shown === undefined) return html`<p class="muted">No job of this task has moved.</p>`;
  const listed = [...new Set([shown, ...latest])].sort((a, b) => a - b);
  const attempts = moves.filter(({ index }) => index === shown);
  const last = attempts.at(-1);
  const chip = (index: number) => html`<button type="button" aria-pressed=${index === shown}
    @click=${() => update({ taskId: task.id, jobIndex: index })}>Job ${index}</button>`;
  return html`<div class="chips jobs" role="group" aria-label="Jobs that moved lately">${repeat(listed, (index) => index, chip)}</div>
    ${listed.length > JOBS_IN_SIGHT ? html`<b>Job ${shown}</b>` : ''}
    <ol class="attempts" aria-label="Attempts of job ${shown}">
      ${attempts.map(failedAttempt)}
      ${last ? lastAttempt(last, task) : html`<li class="quiet">This job's moves are not among the latest.</li>`}
    </ol>`;
}

export function storyPanel(task: TaskRow, { story, taskId, jobIndex }: PageState, update: Update): TemplateResult {
  const moves = story?.id === task.id ? story.moves : undefined;
  return html`<section aria-labelledby="story">
    <h2 id="story">Moved jobs <span class="muted">${task.name}</span></h2>
    ${task.error && html`<pre class="error">${task.error.code}: ${task.error.message}</pre>`}
    ${
      moves || task.progress.moves === 0
        ? movedJobs(task, moves ?? [], taskId === task.id ? jobIndex : undefined, update)
        : html`<p class="muted">The moves are loaded while the page is live.</p>`
    }
  </section>`;
}

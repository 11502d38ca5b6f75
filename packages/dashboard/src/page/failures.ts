import {
  ACTIVITIES,
  counted,
  failureLines,
  forgottenMoves,
  formatCount,
  formatDuration,
  MOVE_KINDS,
  type Step,
  storyOfJob,
  summariseMoves,
  ungroupedFailures,
} from '@rekindle/display';
import { html, nothing, type TemplateResult } from 'lit-html';
import { live } from 'lit-html/directives/live.js';
import { repeat } from 'lit-html/directives/repeat.js';
import type { FailureGroup, TaskReport } from 'rekindle';
import type { Detail } from '../view.js';
import { hrefOf } from './address.js';
import { badge, clockTime, inPlace, moveFocus, tabStopOf } from './format.js';
import type { Actions } from './state.js';

const JOBS_LISTED = 30;

function jobLinks(
  id: string,
  task: TaskReport,
  indexes: readonly number[],
  chosen: number,
  { choose }: Actions,
  more = 0,
) {
  const hrefs = indexes.map((index) => hrefOf({ task: task.id, run: task.run, job: String(index) }));
  const tabIndex = tabStopOf(id, hrefs, indexes.indexOf(chosen));
  const link = (index: number, at: number) => html`<a href=${hrefs[at]} .tabIndex=${live(tabIndex(at))}
    aria-current=${index === chosen} @click=${inPlace(() => choose(task, index))}>Job ${index}</a>`;
  return html`<div id=${id} class="chips" @keydown=${moveFocus}>
    ${repeat(indexes, (index) => index, link)} ${more > 0 ? html`<small>and ${formatCount(more)} more</small>` : nothing}
  </div>`;
}

function failedAttempt({ attempt, node, kind, reason, at, to }: Step, policy: string): TemplateResult {
  const tone = kind === 'stolen' ? 'steal' : 'bad';
  const answer = to ? html`chose <b>${to.name}</b>` : 'refused to move it';
  return html`<li class=${tone}>
    <div class="title">
      <span>Attempt ${attempt} on <b>${node.name}</b></span> ${badge(MOVE_KINDS[kind][0], tone)}
      <small>${at === undefined ? '' : clockTime(at)}</small>
    </div>
    ${reason && html`<pre>${reason}</pre>`}
    ${to === undefined ? nothing : html`<div class="muted">Policy <b>${policy}</b> ${answer}.</div>`}
  </li>`;
}

/** Reports name only failed attempts and those under way, so a job's success is known only from its task's. */
function ending({ task, jobs }: Detail, index: number, last: Step | undefined, hasFailed: boolean): unknown {
  if (hasFailed) return html`<li class="bad"><div class="title">${badge('failed for good', 'bad')}</div></li>`;
  const underWay = jobs
    .filter((job) => job.index === index)
    .map(
      ({ attempt, node, state, age }) => html`<li class="busy">
    <div class="title"><span>Attempt ${attempt} on <b>${node.name}</b></span> ${badge(ACTIVITIES[state], 'busy')}
      <small>${age === undefined ? '' : `for ${formatDuration(age)}`}</small></div>
  </li>`,
    );
  if (underWay.length > 0) return underWay;
  if (!last?.to) return last ? nothing : html`<li class="quiet">No failed attempt of this job is remembered.</li>`;
  const isFinished = task.progress.completed === task.progress.total;
  return html`<li class=${isFinished ? 'good' : 'quiet'}>
    <div class="title"><span>Sent to <b>${last.to.name}</b></span> ${isFinished ? badge('finished', 'good') : ''}</div>
  </li>`;
}

export function jobStory(detail: Detail, index: number): TemplateResult {
  const { steps, failure } = storyOfJob(detail.task, index);
  return html`<div id="job-story" tabindex="-1">
    <h3>Job ${index}</h3>
    <ol class="attempts" aria-label="Attempts of job ${index}">
      ${steps.map((step) => failedAttempt(step, detail.task.policy))}
      ${ending(detail, index, steps.at(-1), failure !== undefined)}
    </ol>
  </div>`;
}

export function failuresPart(task: TaskReport, chosen: number, actions: Actions): TemplateResult | typeof nothing {
  const failed = task.jobStates.failed ?? 0;
  if (failed === 0) return nothing;
  const others = ungroupedFailures(task);
  const item = (group: FailureGroup, at: number) => {
    const indexes = group.jobs.slice(0, JOBS_LISTED).map(({ index }) => index);
    return html`<li class="bad">
      <b>${counted(group.count, 'job')}</b>
      <pre class="error">${failureLines(group).join('\n')}</pre>
      ${jobLinks(`failed-${at}`, task, indexes, chosen, actions, group.count - indexes.length)}
    </li>`;
  };
  return html`<h3>Failed jobs <small>${formatCount(failed)}, by error. Choose one for its attempts.</small></h3>
    <ol class="attempts failures">${task.failures.map(item)}</ol>
    ${others > 0 ? html`<p class="muted">The errors of ${counted(others, 'more job')} are not remembered.</p>` : nothing}`;
}

export function movesPart(task: TaskReport, chosen: number, actions: Actions): TemplateResult {
  if (task.progress.moves === 0) return html`<p class="muted">No job of this task has moved.</p>`;
  const moved = [...new Set(task.moves.flatMap(({ index, to }) => (to ? index : [])).reverse())];
  const latest = moved.slice(0, JOBS_LISTED).sort((a, b) => a - b);
  return html`<h3>Moves <small>${formatCount(task.progress.moves)}</small></h3>
    <ul class="moves">
      ${summariseMoves(task).map(
        ({ kind, count, from, latestReason }) => html`<li>
          ${badge(`${formatCount(count)} ${MOVE_KINDS[kind][0]}`, kind === 'stolen' ? 'steal' : 'warn')}
          ${from && html`from <b>${from}</b>`} <small>${latestReason}</small>
        </li>`,
      )}
    </ul>
    ${jobLinks('moved', task, latest, chosen, actions, moved.length - latest.length)}
    <p class="muted">${forgottenMoves(task)}</p>`;
}

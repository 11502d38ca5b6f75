import { ACTIVITIES, errorBesideFailures, errorLines, formatCount, formatDuration, jobCounts } from '@rekindle/display';
import { html, nothing, type TemplateResult } from 'lit-html';
import type { JobReport } from 'rekindle';
import type { Detail } from '../view.js';
import { failuresPart, jobStory, movesPart } from './failures.js';
import { clockTime, conditionBadge, dayAndTime, taskLink } from './format.js';
import { ownersPart, subtasksPart } from './lineage.js';
import { namer } from './names.js';
import { type Actions, isCurrent, isSame, type PageState, rowOf, type TaskChoice } from './state.js';

function facts({ task, at }: Detail, actions: Actions): TemplateResult {
  const { id, startedAt, endedAt, condition, origin, policy, durable } = task;
  const ended =
    endedAt === undefined ? undefined : `${dayAndTime(endedAt, at)}, after ${formatDuration(endedAt - startedAt)}`;
  const rows = Object.entries({
    Id: id,
    'Subtask of': task.lineage?.parent && taskLink({ id: task.lineage.parent }, task.lineage.parent, actions),
    Started: dayAndTime(startedAt, at),
    [condition === 'lost' ? 'Last heard' : 'Ended']: ended,
    Jobs: jobCounts(task),
    'Waits for': task.waitsFor,
    [durable ? 'Owner' : 'Run by']: origin?.name,
    Policy: policy,
  });
  return html`<dl class="facts">${rows.map(([term, text]) => (text ? html`<dt>${term}</dt><dd>${text}</dd>` : nothing))}</dl>`;
}

function runningPart({ task, jobs }: Detail, page: PageState, actions: Actions): TemplateResult | typeof nothing {
  if (jobs.length === 0) return nothing;
  const onNodes = (task.jobStates.dispatched ?? 0) + (task.jobStates.racing ?? 0);
  const share = onNodes > jobs.length ? `: ${jobs.length} of ${formatCount(onNodes)}` : '';
  const nameOf = namer([...(page.frame?.lanes ?? []), ...jobs.map(({ node }) => node)].map(({ name }) => name));
  const row = ({ index, node, attempt, age, state, progress }: JobReport) => html`<tr>
    <th scope="row">${attempt > 1 ? taskLink(task, index, actions, index) : index}</th>
    <td>${nameOf(node.name)}</td>
    <td class="number">${attempt}</td>
    <td class="number">${age === undefined ? '–' : formatDuration(age)}</td>
    <td class="name">
      ${state === 'running' ? nothing : html`<small>${ACTIVITIES[state]}</small>`}
      ${progress && html`<small>${formatDuration(progress.age)} ago</small> <code>${progress.text}</code>`}
    </td>
  </tr>`;
  return html`<h3>Running jobs <small>longest first${share}</small></h3>
    <table class="running">
      <thead>
        <tr><th>Job</th><th>Node</th><th class="number">Attempt</th><th class="number">Age</th><th>Last progress</th></tr>
      </thead>
      <tbody>${jobs.map(row)}</tbody>
    </table>`;
}

/** Says so whenever what follows is not the present state of the id's latest run. */
function caveats(page: PageState, choice: TaskChoice, detail: Detail, actions: Actions): unknown[] {
  const { task, at } = detail;
  const latest = rowOf(page, { id: choice.id });
  const isOld = page.lookup?.failure || (!isCurrent(page) && task.endedAt === undefined);
  return [
    page.lookup?.failure === 'unknown' && 'This task is no longer remembered.',
    isOld && `This is how it stood at ${clockTime(at)}.`,
    task.silentSince !== undefined &&
      `Its origin does not answer. These figures are from ${clockTime(task.silentSince)}.`,
    latest && latest.run !== task.run && html`This id has a ${taskLink(latest, 'later run', actions)}.`,
  ].filter(Boolean);
}

function missing(page: PageState, choice: TaskChoice): string {
  const failure = isSame(page.lookup?.choice, choice) ? page.lookup?.failure : undefined;
  if (failure === 'unknown')
    return `No task with the id "${choice.id}" is running or remembered${choice.run ? ' for that run' : ''}.`;
  return failure ? 'This task cannot be loaded while the grid is out of reach.' : 'Loading…';
}

/** The shown task: what went wrong first, then what runs, then what moved. */
export function detailPanel(
  page: PageState,
  choice: TaskChoice,
  detail: Detail | undefined,
  actions: Actions,
): TemplateResult {
  const head = detail?.task ?? rowOf(page, choice);
  const heading = html`<div class="title" id="story" tabindex="-1">
    <h2 id="story-name">${head?.name ?? 'Task'}</h2> ${head && conditionBadge(head)}
    ${page.address.task === undefined ? html`<small>The first in the list. ${taskLink(choice, 'Stay on it', actions)}</small>` : nothing}
  </div>`;
  const parts = (found: Detail) => {
    const { task } = found;
    const error = errorBesideFailures(task);
    const job = Number(page.address.task === undefined ? undefined : page.address.job);
    return html`${caveats(page, choice, found, actions).map((text) => html`<p class="caveat" role="note">${text}</p>`)}
      ${facts(found, actions)}
      ${error && html`<pre class="error ${task.condition === 'cancelled' ? 'quiet' : 'bad'}">${errorLines(error).join('\n')}</pre>`}
      ${Number.isInteger(job) ? jobStory(found, job) : nothing}
      ${failuresPart(task, job, actions)} ${runningPart(found, page, actions)}
      ${subtasksPart(found, actions)} ${ownersPart(found)} ${movesPart(task, job, actions)}`;
  };
  return html`<section class="story" aria-labelledby="story-name">
    ${heading} ${detail ? parts(detail) : html`<p class="muted">${missing(page, choice)}</p>`}
  </section>`;
}

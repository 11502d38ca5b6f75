import { CONDITIONS, counted, formatCount, formatDuration, formatRate } from '@rekindle/display';
import { html, nothing, type TemplateResult } from 'lit-html';
import { live } from 'lit-html/directives/live.js';
import { repeat } from 'lit-html/directives/repeat.js';
import type { Frame, TaskRow } from '../view.js';
import { hrefOf } from './address.js';
import { badge, conditionBadge, dayAndTime, inPlace, moveFocus, TONES, tabStopOf, taskLink } from './format.js';
import { type Actions, ANY_FAILURE, allTasks, isIn, listedTasks, type PageState, rowOf, shownChoice } from './state.js';
import { runAdvice } from './welcome.js';

export const ROWS_AT_A_TIME = 50;

function timing({ startedAt, endedAt, silentSince, timeLeft, condition }: TaskRow, now: number): string {
  if (endedAt !== undefined)
    return `${condition === 'lost' ? 'last heard from after' : 'took'} ${formatDuration(endedAt - startedAt)}`;
  if (silentSince !== undefined) return `nothing heard for ${formatDuration(now - silentSince)}`;
  return timeLeft
    ? `${formatDuration(Math.ceil(timeLeft / 1000) * 1000)} left`
    : `${formatDuration(now - startedAt)} so far`;
}

function bar({
  progress: { completed, dropped, total, created },
  condition,
}: TaskRow): TemplateResult | typeof nothing {
  if (condition === 'done' || (condition === 'waiting' && created === 0)) return nothing;
  if (total === undefined && condition === 'running') {
    return html`<span class="open-ended" title="The total is known once split has ended"></span>`;
  }
  const value = condition === 'running' ? completed + dropped : completed;
  return html`<progress class=${TONES[condition]} max=${(total ?? created) || 1} value=${value}></progress>`;
}

function summary(task: TaskRow, now: number): TemplateResult {
  const { progress, failedJobs, rate, waitsFor, error } = task;
  const { completed, dropped, total, moves } = progress;
  const facts = [
    dayAndTime(task.startedAt, now),
    total === undefined ? `${counted(completed, 'job')} done` : `${formatCount(completed)} of ${counted(total, 'job')}`,
    failedJobs > 0 && `${formatCount(failedJobs)} failed`,
    dropped > failedJobs && `${formatCount(dropped - failedJobs)} skipped`,
    rate && formatRate(rate),
    timing(task, now),
  ];
  return html`<span class="title">
      <b>${task.name}</b> <small>${task.id}</small>
      ${moves > 0 ? badge(counted(moves, 'move'), 'warn') : ''} ${conditionBadge(task)}
    </span>
    ${bar(task)}
    <span class="muted">${facts.filter(Boolean).join(' · ')}</span>
    ${waitsFor && html`<span class="why warn">Waits for: ${waitsFor}</span>`}
    ${error && html`<span class="why bad">${error}</span>`}`;
}

function filters(page: PageState, { filter }: Actions): TemplateResult {
  const { state, name, search = '' } = page.address;
  const tasks = allTasks(page);
  const typed = (event: Event): string | undefined => (event.target as HTMLInputElement).value || undefined;
  const option = (value: string, text: string, chosen = '') =>
    html`<option value=${value} .selected=${value === chosen}>${text}</option>`;
  const states = Object.entries({ [ANY_FAILURE]: 'any failure', ...CONDITIONS }).map(([value, text]) =>
    option(value, `${text} (${formatCount(tasks.filter((task) => isIn(value, task)).length)})`, state),
  );
  const names = [...new Set([...tasks.map((task) => task.name), ...(name ? [name] : [])])].sort();
  return html`<div class="filters" role="search">
    <select aria-label="State" @change=${(event: Event) => filter({ state: typed(event) })}>
      ${option('', 'All states', state)} ${states}
    </select>
    <select aria-label="Name" @change=${(event: Event) => filter({ name: typed(event) })}>
      ${option('', 'All names', name)} ${repeat(
        names,
        (each) => each,
        (each) => option(each, each, name),
      )}
    </select>
    <input type="search" aria-label="Search by id" placeholder="Search by id" .value=${live(search)}
      @input=${(event: Event) => filter({ search: typed(event) })}>
  </div>`;
}

function list(page: PageState, now: number, actions: Actions): TemplateResult {
  const listed = listedTasks(page);
  const id = page.address.search?.trim();
  if (listed.length === 0) {
    return html`<p class="muted">No listed task matches. ${id && taskLink({ id }, `Look up the id "${id}"`, actions)}</p>`;
  }
  const rows = listed.slice(0, page.rows);
  const choice = shownChoice(page);
  const shown = choice && rowOf(page, choice);
  const hrefs = rows.map((task) => hrefOf({ task: task.id, run: task.run }));
  const tabIndex = tabStopOf('task-list', hrefs, shown ? rows.indexOf(shown) : -1);
  const item = (task: TaskRow, at: number) => html`<li>
    <a class="task" href=${hrefs[at]} .tabIndex=${live(tabIndex(at))} aria-current=${task === shown}
      @click=${inPlace(() => actions.choose(task))}>${summary(task, now)}</a>
  </li>`;
  const more = html`<button type="button" @click=${() => actions.update({ rows: page.rows + ROWS_AT_A_TIME })}>
    Show more (${formatCount(listed.length - rows.length)} left)</button>`;
  return html`<ul id="task-list" @keydown=${moveFocus}>${repeat(rows, (_, at) => hrefs[at], item)}</ul>
    ${listed.length > rows.length ? more : nothing}`;
}

export function tasksPanel(frame: Frame, page: PageState, actions: Actions): TemplateResult {
  const { open, grid, now } = frame;
  const omittedTasks = open.running + open.waiting - frame.tasks.length;
  const count = allTasks(page).length;
  return html`<section class="tasks" aria-labelledby="tasks">
    <h2 id="tasks" tabindex="-1">Tasks <span class="muted">${formatCount(count)}</span></h2>
    ${count === 0 ? runAdvice(frame) : [filters(page, actions), list(page, now, actions)]}
    ${omittedTasks > 0 ? html`<p class="muted">Not listed: ${counted(omittedTasks, 'more open task')}. Search finds one by its whole id.</p>` : nothing}
    ${grid?.historyProblem && html`<p class="muted">This is only what live processes remember. ${grid.historyProblem}</p>`}
  </section>`;
}

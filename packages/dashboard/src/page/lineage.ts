import { jobsDone, ownersToTell, ownerText } from '@rekindle/display';
import { html, nothing, type TemplateResult } from 'lit-html';
import { live } from 'lit-html/directives/live.js';
import type { SubtaskReport } from 'rekindle';
import type { Detail } from '../view.js';
import { hrefOf } from './address.js';
import { conditionBadge, dayAndTime, inPlace, moveFocus, tabStopOf } from './format.js';
import type { Actions } from './state.js';

export function ownersPart({ task, at }: Detail): TemplateResult | typeof nothing {
  const owners = ownersToTell(task);
  if (owners.length === 0) return nothing;
  return html`<h3>Owners</h3>
    <ol class="owners">${owners.map((owner) => html`<li><small>${dayAndTime(owner.at, at)}</small> ${ownerText(owner)}</li>`)}</ol>`;
}

const idsIn = (subtasks: readonly SubtaskReport[]): string[] =>
  subtasks.flatMap(({ id, subtasks }) => [id, ...idsIn(subtasks)]);

export function subtasksPart(
  { task: { subtasks = [] } }: Detail,
  { choose }: Actions,
): TemplateResult | typeof nothing {
  if (subtasks.length === 0) return nothing;
  const ids = idsIn(subtasks);
  const tabIndex = tabStopOf(
    'subtasks',
    ids.map((id) => hrefOf({ task: id })),
    0,
  );
  const branch = (subtask: SubtaskReport): TemplateResult => {
    const { id, name, job, progress } = subtask;
    return html`<li>
      <div class="title">
        <a href=${hrefOf({ task: id })} title=${id} .tabIndex=${live(tabIndex(ids.indexOf(id)))}
          @click=${inPlace(() => choose({ id }))}>${name}</a>
        ${conditionBadge(subtask)} <small>${jobsDone(progress)} jobs · of job ${job}</small>
      </div>
      ${subtask.subtasks.length > 0 ? html`<ul>${subtask.subtasks.map(branch)}</ul>` : nothing}
    </li>`;
  };
  return html`<h3>Subtasks</h3><ul id="subtasks" class="scroll" @keydown=${moveFocus}>${subtasks.map(branch)}</ul>`;
}

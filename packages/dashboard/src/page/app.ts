import { formatAmount, formatCount, formatRate } from '@rekindle/display';
import { html, nothing, type TemplateResult } from 'lit-html';
import type { Frame } from '../view.js';
import { hrefOf } from './address.js';
import { chartPanel } from './chart.js';
import { detailPanel } from './detail.js';
import { badge, clockTime, inPlace, type Tone } from './format.js';
import { nodesPanel } from './nodes.js';
import { type Actions, ANY_FAILURE, allTasks, isCurrent, isIn, isSame, type PageState, shownChoice } from './state.js';
import { tasksPanel } from './tasks.js';
import { timelinePanel } from './timeline.js';
import { welcome } from './welcome.js';

function troubleOf({ link, frame, address }: PageState): [status: string, explanation: unknown] | undefined {
  if (link === 'lost') return ['Disconnected', 'The dashboard does not answer. Is it still running?'];
  if (link === 'full') return ['No room', 'The dashboard has as many open pages as it allows. Close or pause one.'];
  if (link === 'refused') {
    return ['Signed out', html`The dashboard's token has changed. <a href=${hrefOf(address)}>Sign in again</a>.`];
  }
  return frame?.problem ? ['Grid unreachable', frame.problem] : undefined;
}

function statusOf(page: PageState): [text: string, tone: Tone] {
  const trouble = troubleOf(page);
  if (page.isPaused) return ['Paused', 'quiet'];
  if (trouble) return [trouble[0], 'bad'];
  return isCurrent(page) ? ['Live', 'good'] : ['Connecting', 'quiet'];
}

function figures({ nodes, rate, open }: Frame, page: PageState, { filter }: Actions): TemplateResult {
  const tasks = allTasks(page);
  const counts = { ...open, [ANY_FAILURE]: tasks.filter((task) => isIn(ANY_FAILURE, task)).length };
  const link = (
    state: keyof typeof counts,
    tone: Tone,
  ) => html`<a class=${counts[state] > 0 ? tone : 'none'} href=${hrefOf({ state })}
    @click=${inPlace(() => filter({ state, name: undefined, search: undefined }))}>${formatCount(counts[state])}</a>`;
  return html`<dl class="figures">
    <div><dt>Nodes</dt><dd>${formatCount(nodes.live)}</dd></div>
    <div><dt>Slots busy</dt><dd>${formatAmount(nodes.busy)} / ${formatCount(nodes.slots)}</dd></div>
    <div><dt>Jobs</dt><dd>${rate || nodes.busy === 0 ? formatRate(rate ?? 0) : '–'}</dd></div>
    <div><dt>Running</dt><dd>${link('running', 'busy')}</dd></div>
    <div><dt>Waiting</dt><dd>${link('waiting', 'warn')}</dd></div>
    <div><dt>Failures</dt><dd>${link(ANY_FAILURE, 'bad')}</dd></div>
  </dl>`;
}

function panels(frame: Frame, page: PageState, actions: Actions): TemplateResult | typeof nothing {
  const choice = shownChoice(page);
  const known = frame.lanes.length + allTasks(page).length + (page.past?.departures.length ?? 0);
  if (known === 0 && !choice) return frame.fresh && !frame.problem ? welcome(frame) : nothing;
  const detail = isSame(page.lookup?.choice, choice) ? page.lookup?.detail : undefined;
  return html`${timelinePanel(frame, page, actions)} ${tasksPanel(frame, page, actions)}
    ${choice && detailPanel(page, choice, detail, actions)} ${nodesPanel(frame, page.past?.departures ?? [])}
    ${choice && page.chart && chartPanel(page.chart, detail?.task)}`;
}

export function app(page: PageState, actions: Actions): TemplateResult {
  const { isPaused } = page;
  // The first frame of a dashboard that has not seen the grid yet holds nothing.
  const frame = page.frame?.now ? page.frame : undefined;
  const trouble = troubleOf(page);
  const asOf = frame && !isCurrent(page) ? `as of ${clockTime(frame.now)}` : '';
  const retries = isPaused ? 'Resume to try again.' : page.link === 'refused' ? '' : 'This page keeps trying.';
  return html`<header>
      <h1>Rekindle <span class="muted">${frame?.grid?.name}</span></h1>
      ${frame && figures(frame, page, actions)}
      <div class="controls">
        <small class="as-of">${asOf}</small>
        <span role="status">${badge(...statusOf(page))}</span>
        <button type="button" @click=${actions.togglePause}>${isPaused ? 'Resume' : 'Pause'}</button>
      </div>
    </header>
    ${trouble && html`<p class="trouble" role="alert">${trouble[1]} ${retries} ${asOf && `What follows is ${asOf}.`}</p>`}
    <main class=${trouble ? 'stale' : ''}>${frame && panels(frame, page, actions)}</main>`;
}

import { render } from 'lit-html';
import { type Address, hrefOf, readAddress } from './address.js';
import { app } from './app.js';
import { Feed } from './feed.js';
import { Follower } from './follower.js';
import { type Actions, isSame, type PageState, shownChoice } from './state.js';
import { ROWS_AT_A_TIME } from './tasks.js';

let state: PageState = {
  link: 'connecting',
  isPaused: false,
  address: readAddress(),
  reach: 60_000,
  plotWidth: 0,
  rows: ROWS_AT_A_TIME,
};
const feed = new Feed(update);
const follower = new Follower(update);
const plotSize = new ResizeObserver(([plot]) => update({ plotWidth: plot?.contentRect.width ?? 0 }));
let observedPlot: Element | null = null;
/** Set until what was chosen has been loaded and brought into view. */
let mustReveal = state.address.task !== undefined;

function go(change: Address, how: 'pushState' | 'replaceState'): void {
  const address = { ...state.address, ...change };
  history[how](null, '', hrefOf(address));
  update({ address });
}

const actions: Actions = {
  update,
  filter: (change) => go(change, 'replaceState'),
  choose({ id, run }, job) {
    mustReveal = true;
    go({ task: id, run, job: job?.toString() }, 'pushState');
  },
  togglePause() {
    update({ isPaused: !state.isPaused, link: state.isPaused && state.link === 'live' ? 'connecting' : state.link });
    listenIfWatched();
  },
};

function reveal(): void {
  const story = document.querySelector<HTMLElement>('#job-story') ?? document.querySelector<HTMLElement>('#story');
  if (!story || !isSame(state.lookup?.choice, shownChoice(state))) return;
  mustReveal = false;
  story.focus({ preventScroll: true });
  story.scrollIntoView({ block: 'nearest' });
}

function update(change: Partial<PageState>): void {
  state = { ...state, ...change };
  render(app(state, actions), document.body);
  const plot = document.querySelector('.plot');
  if (plot !== observedPlot) {
    plotSize.disconnect();
    if (plot) plotSize.observe(plot);
    observedPlot = plot;
  }
  if (mustReveal) reveal();
  follower.follow(state);
}

function listenIfWatched(): void {
  if (document.hidden || state.isPaused) feed.close();
  else feed.open();
}

document.addEventListener('visibilitychange', () => {
  if (state.link === 'live') update({ link: 'connecting' });
  listenIfWatched();
});
window.addEventListener('popstate', () => update({ address: readAddress() }));
update({});
listenIfWatched();

import { render } from 'lit-html';
import { app } from './app.js';
import { Feed } from './feed.js';
import { type PageState, shownTask } from './state.js';

let state: PageState = { link: 'connecting', reach: 60_000, plotWidth: 0 };
const feed = new Feed(update);
const plotSize = new ResizeObserver(([plot]) => update({ plotWidth: plot?.contentRect.width ?? 0 }));
let observedPlot: Element | null = null;

function update(change: Partial<PageState>): void {
  state = { ...state, ...change };
  render(app(state, update, togglePause), document.body);
  const plot = document.querySelector('.plot');
  if (plot !== observedPlot) {
    plotSize.disconnect();
    if (plot) plotSize.observe(plot);
    observedPlot = plot;
  }
  const task = shownTask(state);
  if (task && state.link === 'live') void feed.follow(task);
}

function listenIfWatched(): void {
  if (document.hidden || state.link === 'paused') feed.close();
  else feed.open();
}

function togglePause(): void {
  update({ link: state.link === 'paused' ? 'connecting' : 'paused' });
  listenIfWatched();
}

document.addEventListener('visibilitychange', listenIfWatched);
update({});
listenIfWatched();

import type { Grid, TaskHandle, TaskProgress } from 'rekindle';
import { hasStatusLine, say, showStatus } from './status-line.js';
import { counted, formatCount, formatDuration } from './text.js';

const REDRAW_INTERVAL = 100;
/** The rate is that of the last ten seconds, so that it follows nodes that come and go. */
const SAMPLES_KEPT = 100;
const WIDEST_BAR = 30;
const NARROWEST_BAR = 5;
const MOVES_TOLD = 10;

export interface Sample {
  readonly at: number;
  readonly progress: TaskProgress;
}

const settled = ({ completed, dropped }: TaskProgress): number => completed + dropped;

/** One line, narrower than `columns`, on how far the task is and how fast it went from `earlier` to `latest`. */
export function progressLine(earlier: Sample, latest: Sample, nodes: number, columns: number): string {
  const { total, moves, dropped } = latest.progress;
  const done = settled(latest.progress);
  const perSecond = ((done - settled(earlier.progress)) * 1000) / (latest.at - earlier.at);
  const moving = perSecond > 0 && Number.isFinite(perSecond);
  const facts = [
    total === undefined ? counted(done, 'job') : `${formatCount(done)}/${counted(total, 'job')}`,
    moving && `${perSecond < 10 ? perSecond.toPrecision(2) : formatCount(perSecond)}/s`,
    moving && total !== undefined && `${formatDuration(Math.ceil((total - done) / perSecond) * 1000)} left`,
    nodes === 0 ? 'waiting for a node' : counted(nodes, 'node'),
    moves > 0 && `${formatCount(moves)} moved`,
    dropped > 0 && `${formatCount(dropped)} dropped`,
  ];
  const text = facts.filter(Boolean).join('  ');
  const width = Math.min(WIDEST_BAR, columns - text.length - ' 100%  '.length - 1);
  if (!total || width < NARROWEST_BAR) return text.slice(0, columns - 1);
  const share = Math.min(1, done / total);
  return `${'█'.repeat(Math.floor(share * width)).padEnd(width, '░')} ${Math.floor(share * 100)}%  ${text}`;
}

/** Draws the task's progress on a terminal until the returned function is called. */
export function showProgress(grid: Grid, task: TaskHandle, now: () => number): () => void {
  if (!hasStatusLine) return () => {};
  const samples: Sample[] = [];
  const timer = setInterval(() => {
    const latest = { at: now(), progress: task.progress };
    if (samples.push(latest) > SAMPLES_KEPT) samples.shift();
    showStatus(progressLine(samples[0] ?? latest, latest, grid.nodes().length, process.stderr.columns || 80));
  }, REDRAW_INTERVAL);
  let moves = 0;
  const { unsubscribe } = task.on('job.moved', ({ index, from, to, cause, stolen }) => {
    if (++moves <= MOVES_TOLD)
      say(`Job ${index} moved from ${from.name} to ${to.name} (${stolen ? 'stolen' : cause}).`);
    if (moves === MOVES_TOLD + 1) say(`More jobs moved. "rekindle explain ${task.id}" lists them.`);
  });
  return () => {
    clearInterval(timer);
    unsubscribe();
    showStatus('');
  };
}

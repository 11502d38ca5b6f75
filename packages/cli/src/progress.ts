import { counted, formatCount, formatDuration, formatRate, RateMeter, shellWord } from '@rekindle/display';
import type { Grid, TaskHandle, TaskProgress } from 'rekindle';
import { slotHint } from './slot-hint.js';
import { hasStatusLine, say, showStatus } from './status-line.js';

const REDRAW_INTERVAL = 100;
const WIDEST_BAR = 30;
const NARROWEST_BAR = 5;
const MOVES_TOLD = 10;

const settled = ({ completed, dropped }: TaskProgress): number => completed + dropped;

/** One line, narrower than `columns`, on how far the task is and how fast it goes. */
export function progressLine(progress: TaskProgress, meter: RateMeter, nodes: number, columns: number): string {
  const { total, moves, dropped } = progress;
  const done = settled(progress);
  const { perSecond } = meter;
  const left = total === undefined ? undefined : meter.timeLeft(total - done);
  const facts = [
    total === undefined ? counted(done, 'job') : `${formatCount(done)}/${counted(total, 'job')}`,
    perSecond && formatRate(perSecond),
    left && `${formatDuration(Math.ceil(left / 1000) * 1000)} left`,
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
  const meter = new RateMeter();
  let hint: string | undefined;
  const timer = setInterval(() => {
    const nodes = hint ? [] : grid.admin.nodes().filter(({ onlyWaiting }) => onlyWaiting.length > 0);
    if (nodes.length > 0) {
      hint = slotHint(nodes, task.getSnapshot().context.task().name);
      if (hint) say(hint);
    }
    const { progress } = task;
    meter.add(now(), settled(progress));
    const usable = task.getSnapshot().value === 'waitingForNodes' ? 0 : grid.nodes().length;
    showStatus(progressLine(progress, meter, usable, process.stderr.columns || 80));
  }, REDRAW_INTERVAL);
  let moves = 0;
  const { unsubscribe } = task.on('job.moved', ({ index, from, to, cause, stolen }) => {
    if (++moves <= MOVES_TOLD)
      say(`Job ${index} moved from ${from.name} to ${to.name} (${stolen ? 'stolen' : cause}).`);
    if (moves === MOVES_TOLD + 1) say(`More jobs moved. "rekindle explain ${shellWord(task.id)}" sums them up.`);
  });
  return () => {
    clearInterval(timer);
    unsubscribe();
    showStatus('');
  };
}

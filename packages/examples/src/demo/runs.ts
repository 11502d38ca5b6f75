import { styleText } from 'node:util';
import { CountWords } from './count-words.js';
import { addFile, examine, NO_TOTALS, type Totals } from './files.js';
import { bar, count, type Screen } from './screen.js';
import { NODE_NAMES, type Stage } from './stage.js';

/** Runs the task, kills the node that takes the bait, and tells what the grid does about it. */
export async function runOnGrid(stage: Stage, files: string[], screen: Screen) {
  const finishedOn = new Map(NODE_NAMES.map((name) => [name, 0]));
  const moved = new Set<number>();
  let victim: { name: string; killedAt: number } | undefined;

  const task = stage.grid.submit(CountWords, files);
  task.on('job.progress', ({ index, node }) => {
    victim = { name: node.name, killedAt: performance.now() };
    screen.say(styleText('red', `✗ ${stage.kill(node.name)} while it ran job ${index}`));
  });
  task.on('job.moved', ({ index, from, to, cause }) => {
    moved.add(index);
    const delay = victim ? `, ${Math.round(performance.now() - victim.killedAt)} ms after the kill` : '';
    const move = styleText('yellow', `→ job ${index} moved from ${from.name} to ${to.name}`);
    screen.say(`${move} ${styleText('dim', `(${cause}${delay})`)}`);
  });
  task.on('job.finished', ({ index, node, attempt }) => {
    finishedOn.set(node.name, (finishedOn.get(node.name) ?? 0) + 1);
    if (moved.has(index)) screen.say(styleText('green', `✓ job ${index} finished on ${node.name}, attempt ${attempt}`));
  });
  const nodeLines = (total: number) =>
    [...finishedOn].map(([name, jobs]) => {
      const fate = name === victim?.name ? styleText('red', ', killed') : '';
      return `${bar(jobs / total)} ${name}: ${count(jobs, 'job')}${fate}`;
    });
  task.on('task.progress', ({ progress: { completed, total } }) => {
    if (total) screen.progress(completed, total, 'job', ['', ...nodeLines(total)]);
  });

  const totals = await task.result.finally(() => screen.endProgress());
  screen.say();
  for (const line of nodeLines(task.progress.completed)) screen.say(line);
  return { totals, moved: moved.size, killed: victim ? 1 : 0 };
}

export async function runSerially(files: string[], screen: Screen): Promise<Totals> {
  let totals = NO_TOTALS;
  for (const [index, file] of files.entries()) {
    totals = addFile(totals, await examine(file));
    screen.progress(index + 1, files.length, 'file');
  }
  screen.endProgress();
  return totals;
}

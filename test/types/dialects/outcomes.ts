import { type GridError, startGrid } from 'rekindle';
import { Called, Moves, Stays } from './tasks.js';

/** Runs each task with one node's executor loading `tasks`, then kills a node under the one that must not move. */
export async function outcomes(tasks: string | URL) {
  const nodes = [
    { tasks, executors: 1 },
    { tasks: [Stays, Moves, Called], isolation: 'inline' },
  ] as const;
  const grid = await startGrid({ nodes, failureDetectionTimeout: 500 });
  const failure = ({ code, attempts }: GridError) => `${code} after ${attempts?.map(({ cause }) => cause)}`;
  try {
    const thrown = await Promise.all([Stays, Moves, Called].map((task) => grid.execute(task, 21).catch(failure)));
    const task = grid.submit(Stays, 21);
    task.on('job.dispatched', ({ node }) => void grid.localNodes.find(({ id }) => id === node.id)?.kill());
    return [...thrown, await task.result.catch(failure)];
  } finally {
    await grid.stop();
  }
}

import { setImmediate as nextTurn } from 'node:timers/promises';
import { dropStacks, SABOTAGES, type Sabotage, watchRealTimers, watchRuns } from './patches.js';
import type { Scenario } from './scenario.js';
import { Simulation } from './simulation.js';
import type { Story } from './story.js';

export interface Run extends Pick<Story, 'trace' | 'violations' | 'counts'> {
  readonly seed: number;
  readonly scenario: Scenario;
}

/** Runs each seed in turn. It patches prototypes while it runs, so a process can hold one simulation at a time. */
export async function* simulate(
  seeds: Iterable<number>,
  sabotage?: Sabotage,
  keepsStacks = false,
): AsyncGenerator<Run> {
  let current: Simulation | undefined;
  const uncaught = (error: unknown): void => current?.story.uncaught(error);
  const undos = [watchRuns((run) => current?.runStarted(run)), sabotage && SABOTAGES[sabotage]()];
  process.on('uncaughtException', uncaught).on('unhandledRejection', uncaught);
  try {
    for (const seed of seeds) {
      const simulation = new Simulation(seed);
      current = simulation;
      const restoreStacks = keepsStacks ? undefined : dropStacks();
      const restoreTimers = watchRealTimers((callback) => {
        queueMicrotask(callback);
        simulation.story.violated('no-error', 'something set a real timer');
      });
      await simulation.run().finally(restoreTimers).finally(restoreStacks);
      // Node reports unhandled rejections only between turns.
      await nextTurn();
      const { trace, violations, counts } = simulation.story;
      yield { seed, scenario: simulation.scenario, trace, violations, counts };
    }
  } finally {
    process.off('uncaughtException', uncaught).off('unhandledRejection', uncaught);
    for (const undo of undos) undo?.();
  }
}

/** One line on a run that failed, with the command that replays it. */
export function describeFailure({ seed, violations }: Run, sabotage?: Sabotage): string {
  const [{ rule, detail } = { rule: '', detail: '' }] = violations;
  const replay = `npm run simulate -- --seed ${seed}${sabotage ? ` --without ${sabotage}` : ''}`;
  return `Seed ${seed} broke ${rule}: ${detail.split('\n')[0]}. Replay: ${replay}`;
}

import { setImmediate as nextTurn } from 'node:timers/promises';
import { dropStacks, watchRealTimers } from './globals.js';
import { SABOTAGES, type Safeguard } from './sabotages.js';
import type { Scenario } from './scenario.js';
import { Simulation } from './simulation.js';
import type { Story } from './story.js';

export interface Run extends Pick<Story, 'trace' | 'violations' | 'counts'> {
  readonly seed: number;
  readonly scenario: Scenario;
}

/** Runs each seed in turn. It replaces `setTimeout` while it runs, so a process can hold one simulation at a time. */
export async function* simulate(
  seeds: Iterable<number>,
  without?: Safeguard,
  keepsStacks = false,
): AsyncGenerator<Run> {
  let current: Simulation | undefined;
  const uncaught = (error: unknown): void => current?.story.uncaught(error);
  process.on('uncaughtException', uncaught).on('unhandledRejection', uncaught);
  try {
    for (const seed of seeds) {
      const simulation = new Simulation(seed, without && SABOTAGES[without]);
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
  }
}

/** One line on a run that failed, with the command that replays it. */
export function describeFailure({ seed, violations }: Run, without?: Safeguard): string {
  const [{ rule, detail } = { rule: '', detail: '' }] = violations;
  const replay = `npm run simulate -- --seed ${seed}${without ? ` --without ${without}` : ''}`;
  return `Seed ${seed} broke ${rule}: ${detail.split('\n')[0]}. Replay: ${replay}`;
}

import type { Dice } from './dice.js';
import type { Fault, JobPlan, Scenario, TaskPlan, TaskShape } from './scenario.js';

/** More than there are ever nodes at once. */
const BROADCAST_JOBS = 24;

/** Gives some scenarios actor jobs, an early 'REDUCE', a topology, a broadcast or a module that stops loading. */
export function withVariety(scenario: Scenario, dice: Dice): Scenario {
  const topology = dice.sometimes(0.15, 'own' as const, 'default' as const);
  const shapes = scenario.shapes.map((shape): TaskShape => ({ ...shape, topology, isActor: dice.chance(0.12) }));
  const nodes = scenario.nodes.map((node, at) => ({
    ...node,
    isAbroad: Boolean(topology) && at > 0 && dice.chance(0.7),
  }));
  const tasks = scenario.tasks.map((task): TaskPlan => {
    const shape = shapes.find(({ name }) => name === task.shape.name) as TaskShape;
    const decisive = shape.judges && dice.chance(0.25) ? dice.between(0, task.jobs.length - 1) : undefined;
    return { ...task, shape, jobs: task.jobs.map((job, at) => (at === decisive ? { ...job, isDecisive: true } : job)) };
  });
  if (dice.chance(0.08)) {
    const broadcast = drawBroadcast(shapes[0] as TaskShape, dice);
    shapes.push(broadcast.shape);
    tasks.push(broadcast);
  }
  const moduleFailure: Fault = { type: 'module-failure', at: dice.between(5, 100), ms: dice.pick([50, 900]) };
  const faults = dice.chance(0.05) ? [...scenario.faults, moduleFailure] : scenario.faults;
  return { ...scenario, shapes, nodes, tasks, faults };
}

function drawBroadcast(like: TaskShape, dice: Dice): TaskPlan {
  const shape = {
    ...like,
    name: 'Broadcast',
    policy: 'never',
    durable: false,
    judges: false,
    broadcasts: true,
  } as const;
  const jobs = dice.several(
    BROADCAST_JOBS,
    BROADCAST_JOBS,
    (): JobPlan => ({
      ms: dice.pick([0, 10, 60]),
      checkpoints: 0,
      trouble: dice.sometimes(0.1, 'failover', 'crash'),
      troubledAttempts: 1,
      heedsSignal: true,
      awaitsSubtask: false,
      isSkipped: false,
    }),
  );
  const options = { partialResults: dice.chance(0.5) };
  return { id: 't99', shape, origin: 0, at: dice.between(0, 150), cancelAfter: undefined, options, padding: 0, jobs };
}

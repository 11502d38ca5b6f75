import type { Dice } from './dice.js';
import type { JobPlan, MethodTrouble, Scenario, TaskPlan } from './scenario.js';

const SHARE = 0.2;
/** It leaves the longest job room for a few blocks that are too short for the node's pings to notice. */
const JOB_TIMEOUT = 600;
const FOR_EVER = Number.POSITIVE_INFINITY;
/** Long enough for a node to stand in for an executor, and to give up on a coordinator. */
const STALLS = { executor: 5500, coordinator: 2400 };

/** Makes some scenarios crowded, with a few jobs or tasks that crash, block or outstay the process that they share. */
export function withCulprits(scenario: Scenario, dice: Dice): Scenario {
  if (!dice.chance(SHARE)) return scenario;
  const crowded = dice.chance(0.6) ? inExecutors(scenario, dice) : inCoordinators(scenario, dice);
  // With no faults, nothing but the culprits can excuse what happens to the others.
  return dice.chance(0.6) ? { ...crowded, faults: [], adopterFaults: [] } : crowded;
}

function inExecutors(scenario: Scenario, dice: Dice): Scenario {
  const nodes = scenario.nodes.map((node) => ({ ...node, concurrency: node.executors * dice.pick([4, 8, 24]) }));
  const tasks = scenario.tasks.map((task, at): TaskPlan => {
    // A backlog's tasks stay small.
    if (at > 2) return task;
    const hasSubtasks = task.jobs.some(({ awaitsSubtask }) => awaitsSubtask);
    const jobTimeout = hasSubtasks ? undefined : dice.sometimes(0.6, JOB_TIMEOUT);
    const count =
      task.jobs.length === 0 || hasSubtasks ? task.jobs.length : Math.max(task.jobs.length, dice.between(6, 24));
    const jobs = Array.from({ length: count }, (_, index): JobPlan => {
      const job = task.jobs[index % task.jobs.length] as JobPlan;
      const innocent = { ...job, trouble: undefined, checkpoints: index < 4 ? job.checkpoints : 0 };
      return dice.chance((at === 0 ? 2 : 0.5) / count) ? { ...innocent, ...drawHarm(jobTimeout, dice) } : innocent;
    });
    return { ...task, jobs, padding: 0, options: { ...task.options, jobTimeout } };
  });
  return { ...scenario, nodes, tasks };
}

function drawHarm(jobTimeout: number | undefined, dice: Dice): Partial<JobPlan> {
  const harms: Partial<JobPlan>[] = [{ trouble: 'crash' }, { trouble: 'block', blocksFor: dice.pick([120, 800]) }];
  if (jobTimeout) harms.push({ trouble: 'block', blocksFor: FOR_EVER }, { trouble: 'hang', heedsSignal: false });
  return dice.chance(0.03) ? { trouble: 'block', blocksFor: STALLS.executor, troubledAttempts: 1 } : dice.pick(harms);
}

function inCoordinators(scenario: Scenario, dice: Dice): Scenario {
  const shapes = scenario.shapes.map((shape) => ({ ...shape, durable: true }));
  const culprits = dice.pick([1, 1, 2]);
  const tasks = dice.several(3, 7, (at): TaskPlan => {
    const like = dice.pick(scenario.tasks);
    const shape = shapes.find(({ name }) => name === like.shape.name) ?? like.shape;
    const methodTrouble = at < culprits ? drawMethodTrouble(shape.folds, dice) : undefined;
    const timeout = methodTrouble?.blocksFor === FOR_EVER ? dice.pick([500, 3000]) : like.options.timeout;
    const options = { ...like.options, timeout, detach: true };
    const jobs = like.jobs.slice(0, 4);
    return { ...like, id: `t${at}`, shape, at: dice.between(0, 30), options, padding: 0, jobs, methodTrouble };
  });
  // As by default, nodes wait longer for an origin than for a blocked coordinator.
  return { ...scenario, shapes, tasks, timing: { ...scenario.timing, orphanTimeout: 3500 } };
}

function drawMethodTrouble(folds: boolean, dice: Dice): MethodTrouble {
  const method = dice.pick<MethodTrouble['method']>(['split', folds ? 'fold' : 'split', 'finish']);
  const blocksFor = dice.sometimes(0.4, 300, STALLS.coordinator, FOR_EVER);
  const times = blocksFor && method === 'fold' ? 1 : dice.pick([1, FOR_EVER, FOR_EVER]);
  return { method, blocksFor, times, isTraced: dice.chance(0.5) };
}

import type { Dice } from './dice.js';
import type { Fault, JobPlan, Scenario, TaskPlan } from './scenario.js';

const SHARE = 0.3;
const OWNER_FAULTS = ['origin-stop', 'origin-stop', 'origin-crash', 'origin-pause', 'origin-partition'] as const;

/** Makes some scenarios all about durable tasks: deploys under them, stages, retries and backlogs. */
export function withStoredWork(scenario: Scenario, dice: Dice): Scenario {
  if (!dice.chance(SHARE)) return scenario;
  const shapes = scenario.shapes.map((shape) => ({ ...shape, durable: true }));
  const tasks = scenario.tasks.map((task) =>
    withStagesAndRetries({ ...task, shape: shapes[scenario.shapes.indexOf(task.shape)] ?? task.shape }, dice),
  );
  const backlog = dice.chance(0.15) ? dice.several(6, 24, (at) => queued(dice.pick(tasks), `q${at}`, dice)) : [];
  const deploys = dice.several(1, 3, (): Fault => {
    const type = dice.pick([...OWNER_FAULTS, 'redeploy', 'redeploy', 'scale-to-zero']);
    return { type, at: dice.between(0, dice.pick([30, 100, 300])), ms: dice.between(1, dice.pick([50, 700])) };
  });
  // With no other faults, nothing excuses a restart.
  const isCalm = dice.chance(0.4);
  const burst = dice.chance(0.3) ? delegated(tasks, dice) : [];
  return {
    ...scenario,
    shapes,
    tasks: [...tasks, ...backlog, ...burst],
    faults: isCalm ? deploys : [...scenario.faults, ...deploys],
  };
}

function withStagesAndRetries(task: TaskPlan, dice: Dice): TaskPlan {
  const { jobTimeout, timeout } = task.options;
  const hasStages = !jobTimeout && task.jobs.length < 8 && dice.chance(0.3);
  const retriesAfter = dice.chance(0.5) ? dice.several(1, 2, () => dice.pick([0, 0, 5, 100])) : [];
  const breakRate = retriesAfter.length > 0 ? dice.pick([0, 1, 2]) / task.jobs.length : 0;
  const jobs = task.jobs.map((job): JobPlan => {
    const awaitsSubtask = job.awaitsSubtask || (hasStages && job.ms > 0 && dice.chance(0.5));
    const troubles = ['fatal', ...(timeout ? (['hang'] as const) : [])] as const;
    const subtaskTrouble = awaitsSubtask ? dice.sometimes(0.25, ...troubles) : undefined;
    const isRefused = awaitsSubtask && task.shape.judges && dice.chance(0.3);
    const trouble = isRefused ? 'bad-value' : dice.chance(breakRate) ? 'fatal' : job.trouble;
    return { ...job, awaitsSubtask, subtaskTrouble, trouble };
  });
  const cancelAfter = task.cancelAfter ?? (retriesAfter.length > 0 ? dice.sometimes(0.25, 10, 40, 120) : undefined);
  return {
    ...task,
    jobs,
    cancelAfter,
    retriesAfter,
    hasGeneratedId: dice.chance(0.6),
    asksAcceptanceAfter: dice.sometimes(0.7, 5, 200, 200),
    isMendedForRetry: dice.chance(0.7),
  };
}

function queued(like: TaskPlan, id: string, dice: Dice): TaskPlan {
  const options = { ...like.options, detach: true, priority: dice.sometimes(0.3, 1, 2) };
  return { ...like, id, options, padding: 0, jobs: like.jobs.slice(0, dice.between(1, 2)), at: dice.between(0, 20) };
}

/** One task that has a node start its coordinator, and later several in one turn that go straight to a node. */
function delegated(likes: readonly TaskPlan[], dice: Dice): TaskPlan[] {
  const like = dice.pick(likes);
  const at = dice.between(10, dice.pick([40, 100, 300]));
  const burst = dice.several(2, 10, (number) => ({
    ...queued(like, `d${number}`, dice),
    at,
    hasGeneratedId: true,
    asksAcceptanceAfter: dice.pick([1, 5, 200, 200]),
  }));
  return [{ ...queued(like, 'first', dice), at: 0 }, ...burst];
}

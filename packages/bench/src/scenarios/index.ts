import { backlog } from './backlog.js';
import { commandLine } from './command-line.js';
import { limits } from './limits.js';
import { manyNodes, manyTasks, tenMillion } from './scale.js';
import { cpuBound, killed, killedAmongTinyJobs, skewed } from './scheduling.js';
import type { Scenario } from './stage.js';

export const SCENARIOS: Record<string, Scenario> = {
  'durable-backlog': backlog(100_000),
  kill: killed,
  'kill-tiny-jobs': killedAmongTinyJobs,
  'cpu-bound': cpuBound,
  skewed,
  limits,
  'ten-million': tenMillion,
  'many-tasks': manyTasks,
  'many-nodes': manyNodes,
  'command-line': commandLine,
};

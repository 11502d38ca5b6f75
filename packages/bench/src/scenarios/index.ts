import { commandLine, features } from './features.js';
import { manyNodes, manyTasks, tenMillion } from './scale.js';
import { cpuBound, killed, skewed } from './scheduling.js';
import type { Scenario } from './stage.js';

export const SCENARIOS: Record<string, Scenario> = {
  kill: killed,
  'cpu-bound': cpuBound,
  skewed,
  'ten-million': tenMillion,
  'many-tasks': manyTasks,
  'many-nodes': manyNodes,
  'command-line': commandLine,
  features,
};

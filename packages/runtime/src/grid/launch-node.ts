import {
  type Amounts,
  type CollisionSpi,
  checkResources,
  defineTask,
  findTasks,
  type GridEvent,
  invalidOption,
  overlay,
  setting,
  settingsCheck,
} from '@rekindle/core';
import { fifoCollision, jobStealingCollision, priorityCollision } from '@rekindle/spi';
import type { SpawnWorker } from '../ipc/worker.js';
import { loadTaskModule, locateModule } from '../loading/load-module.js';
import { WorkerNode } from '../node/worker-node.js';
import type { Surroundings } from '../peer/surroundings.js';
import type { Emitter } from '../support/emitter.js';
import { machineLimits } from '../support/machine-limits.js';
import { inlineWorkers } from '../worker/inline-worker.js';
import { type MemoryRules, processWorkers } from '../worker/process-worker.js';
import { SharedLimit } from '../worker/shared-limit.js';
import { workerCodeFor } from '../worker/worker-code.js';
import { NodeSize } from './node-size.js';
import type { ResolvedOptions } from './resolve-options.js';

const COLLISION_SPIS = { fifo: fifoCollision, priority: priorityCollision, 'job-stealing': jobStealingCollision };

/** Beside what its jobs declare, a metered executor's heap holds the task module and what `setup()` made. */
const MODULE_HEAP_MIB = 4096;

const checkCollisionMembers = settingsCheck({
  slots: setting.count(0, 1_000_000),
  order: setting.callback,
  overflow: setting.callback,
  surplus: setting.callback,
  demand: setting.callback,
});

function checkedCollisionSpi(spi: CollisionSpi): CollisionSpi {
  if ('pick' in spi || 'includes' in spi || 'transition' in spi) {
    throw invalidOption(
      'collisionSpi was given another kind of SPI. Use fifoCollision(), priorityCollision() or jobStealingCollision().',
    );
  }
  const { slots, order, overflow, surplus, demand } = spi;
  checkCollisionMembers('collisionSpi', { slots, order, overflow, surplus, demand });
  return spi;
}

function checkedResources({ name, resources = {} }: NodePlan): Amounts {
  if ('slots' in resources) {
    throw invalidOption(`Node "${name}": slots is not among a node's resources. Set its slots with concurrency.`);
  }
  checkResources(`Node "${name}"`, resources);
  return resources;
}

export interface NodePlan extends ResolvedOptions {
  readonly name: string;
  /** How many nodes share this machine's cores and memory. */
  readonly siblings: number;
}

async function workersFor({ clock, random }: Surroundings, plan: NodePlan, memory: MemoryRules): Promise<SpawnWorker> {
  const { tasks, isolation, config, executorMemory: memoryMiB, jobOutput: stdout = 'stdout' } = plan;
  if (tasks === undefined) {
    throw invalidOption(
      "A node needs tasks to serve. Pass tasks: new URL('./tasks.js', import.meta.url), or servers to use other processes' nodes.",
    );
  }
  if (typeof tasks === 'string' || tasks instanceof URL) {
    const module = locateModule(tasks, 'task module');
    if (isolation !== 'inline') {
      return processWorkers(
        {
          code: await workerCodeFor(module, config),
          localSpis: plan.localSpis,
          memoryMiB,
          stdout,
        },
        memory,
      );
    }
    // Importing a module that is itself waiting for this node would never finish.
    if (module === process.argv[1]) {
      throw invalidOption(
        "With isolation: 'inline', tasks cannot be the main module. Pass its classes instead: tasks: [MyTask].",
      );
    }
    return inlineWorkers({ tasks: await loadTaskModule(module), spis: plan, clock, random, sharesProcess: true });
  }
  if (isolation !== 'inline') {
    throw invalidOption(
      "Executor processes load tasks from a module. Set tasks to its path or URL, or set isolation: 'inline'.",
    );
  }
  tasks.forEach(defineTask);
  return inlineWorkers({ tasks: findTasks(tasks), spis: plan, clock, random, sharesProcess: true });
}

/** Starts a node. Its `started` says when it serves. */
export async function launchNode(
  world: Surroundings,
  plan: NodePlan,
  events?: Emitter<GridEvent>,
): Promise<WorkerNode> {
  const { name, attributes = {}, collisionSpi = 'fifo', recycleAfter = Number.POSITIVE_INFINITY } = plan;
  const size = new NodeSize(machineLimits(), plan.siblings);
  const inline = plan.isolation === 'inline';
  // Executors beyond the concurrency would never run a job.
  const wanted = plan.executors ?? (inline ? 1 : size.defaultExecutors(plan.executorMemory));
  const concurrency = plan.concurrency ?? wanted;
  const collision =
    typeof collisionSpi === 'string' ? COLLISION_SPIS[collisionSpi]() : checkedCollisionSpi(collisionSpi);
  const executors = Math.max(1, Math.min(wanted, collision.slots ?? concurrency));
  const executorMemory = inline ? undefined : (plan.executorMemory ?? size.defaultHeapMiB(executors));
  const excess = size.excessMiB(executors, executorMemory);
  if (excess > 0) {
    world.log.warn(
      { executors, executorMemory },
      `this node could pass the memory limit by ${excess} MiB and be killed; raise the limit, or lower executors or executorMemory`,
    );
  }
  const resources = overlay({ memory: size.defaultJobsMiB(executors) }, checkedResources(plan));
  const spawn = await workersFor(
    world,
    { ...plan, executorMemory },
    {
      meteredMiB: Math.ceil(resources.memory) + (executorMemory ?? MODULE_HEAP_MIB),
      shared: size.workersMiB === undefined ? undefined : new SharedLimit(size.workersMiB, executors),
    },
  );
  return new WorkerNode(world, {
    name,
    attributes: { ...attributes },
    executors,
    concurrency,
    resources,
    recycleAfter,
    collision,
    spawn,
    events,
  });
}

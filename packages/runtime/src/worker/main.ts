import { AsyncLocalStorage } from 'node:async_hooks';
import { type ConnectOpts, Socket, type SocketConstructorOpts } from 'node:net';
import { Worker as Thread } from 'node:worker_threads';
import { channelReader, channelWriter, gatherWrites, reusingReads, sealThrown } from '@rekindle/protocol';
import { Executor } from '../executor/executor.js';
import { announceReady, type Program, type WorkerHost } from '../executor/program.js';
import type { RunningJob } from '../executor/running-job.js';
import { createOutcomeMemory, OutcomeLog } from '../ipc/outcome-log.js';
import { createStartGates } from '../ipc/start-gates.js';
import { NO_BATCH } from '../ipc/watchdog-messages.js';
import type { FromWorker, ToWorker } from '../ipc/worker-messages.js';
import { enterExecutor, loadedForTasks } from '../loading/executor-flag.js';
import { loadConfig, loadTaskModule } from '../loading/load-module.js';
import { withinRelease } from '../loading/release-guard.js';
import { systemClock, systemRandom } from '../support/system.js';
import { ignore } from '../support/waiting.js';
import { blockWhileOutputIsFull } from './blocking-output.js';
import { createBudgetCells, meterMemory } from './memory-budget.js';
import { guardProcessState } from './process-state.js';
import {
  FROM_WORKER_FD,
  type Launch,
  OUT_OF_MEMORY,
  SMALLEST_HEAP_FLAG,
  TO_WORKER_FD,
  WATCHDOG_FD,
} from './process-worker.js';
import { trackSubprocesses } from './subprocesses.js';
import { trackThreadHolder } from './thread-holder.js';
import { watchForWaiting } from './waiting-watch.js';
import type { WatchdogData } from './watchdog.js';

/* The entry point of a worker process. */

let program: Program | undefined;
// If a pipe breaks, the node has died, and the watchdog ends this process.
const openPipe = (options: SocketConstructorOpts & ConnectOpts): Socket => new Socket(options).on('error', ignore);
const toNode = openPipe({ fd: FROM_WORKER_FD });
const channel = channelWriter<FromWorker>(toNode);
const read = channelReader<ToWorker | Launch>((message) => {
  if (message.type === 'launch') void launch(message);
  else program?.receive(message);
});
openPipe({ fd: TO_WORKER_FD, onread: reusingReads(read) });
process.title = 'rekindle executor';
// Jobs pass `execArgv` on to threads, which refuse V8's flags.
process.execArgv = process.execArgv.filter((flag) => flag !== SMALLEST_HEAP_FLAG);
enterExecutor();
blockWhileOutputIsFull();

let dying = false;

function send(message: FromWorker, sent?: () => void): void {
  if (dying) return;
  channel(message, sent);
  toNode.uncork();
}

/** One event can make a coordinator ask for many things, which then wake the node once. */
function sendSoon(message: FromWorker, sent?: () => void): void {
  if (dying) return;
  gatherWrites(toNode);
  channel(message, sent);
}

const currentJob = new AsyncLocalStorage<RunningJob>();

/** In a coordinator, the tag of the task whose code is running. */
const currentTask = new AsyncLocalStorage<number>();

function nameCurrentTask(): void {
  const tag = currentTask.getStore();
  if (tag !== undefined) send({ type: 'ended-by', tag });
}

function die(error: unknown): void {
  nameCurrentTask();
  send({ type: 'fatal', error: sealThrown(error), by: currentJob.getStore()?.trace }, () => process.exit(1));
  dying = true;
}

process.on('exit', () => {
  toNode.uncork();
  nameCurrentTask();
  if (!(program instanceof Executor)) return;
  send({ type: 'exiting', by: currentJob.getStore()?.trace });
  program.cutShort();
});
process.on('uncaughtException', die);
process.on('unhandledRejection', (error) => {
  const job = currentJob.getStore();
  // Nothing waits for that promise, so the jobs that run now can safely go on.
  if (job?.wasReported || job?.wasAborted) send({ type: 'stray-rejection', error: sealThrown(error), by: job.trace });
  else die(error);
});
// A service manager signals every process in the unit. The node decides when its executors end.
process.on('SIGTERM', () => send({ type: 'signalled' }));

async function launch({ role, code, directory, localSpis, memoryMiB }: Launch): Promise<void> {
  if (directory) process.chdir(directory);
  for (const name of Object.keys(code.startEnv)) delete process.env[name];
  const gates = createStartGates();
  const threadHolder = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const outcomes = createOutcomeMemory();
  const budget = role.isMetered ? createBudgetCells() : undefined;
  const workerData: WatchdogData = {
    fd: WATCHDOG_FD,
    gates,
    threadHolder,
    outcomes,
    memoryMiB,
    budget,
    lastWords: OUT_OF_MEMORY,
  };
  // With no flags and no NODE_OPTIONS, so that the application's preloads do not run in it.
  new Thread(new URL('./watchdog.js', import.meta.url), { workerData, execArgv: [], env: {} });
  if (!role.coordinator) guardProcessState(currentJob);
  const { tasks, spis } = await withinRelease(code.release, code.hasLateImports, async () => ({
    tasks: await loadedForTasks(() => loadTaskModule(code.module)),
    spis: role.coordinator && code.config !== undefined ? await loadConfig(code.config) : {},
  }));
  const host: WorkerHost = {
    tasks,
    spis,
    missingSpis: localSpis,
    gates,
    outcomeLog: new OutcomeLog(outcomes),
    clock: systemClock,
    random: systemRandom,
    send,
    // Unhandled rejections surface before this, so a job that leaves one is blamed for it.
    soon: setImmediate,
    within: role.coordinator
      ? (_, body) => body()
      : trackThreadHolder(currentJob, threadHolder, (job) => (job.isOver ? NO_BATCH : job.batchId)),
    subprocesses: trackSubprocesses(currentJob),
    meter: budget && meterMemory(budget),
    hasOnlyWaited: watchForWaiting(),
    exit: () => send({ type: 'stopped' }, () => process.exit(0)),
  };
  // Executors start faster without the origin's code.
  program = role.coordinator
    ? new (await import('../coordinator/coordinator.js')).Coordinator(role.coordinator, {
        ...host,
        send: sendSoon,
        withinTask: trackThreadHolder(currentTask, threadHolder, (tag) => tag),
      })
    : new Executor(role.node, host);
  announceReady(host);
}

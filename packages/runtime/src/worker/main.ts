import { AsyncLocalStorage } from 'node:async_hooks';
import { Socket } from 'node:net';
import { Worker as Thread } from 'node:worker_threads';
import { openChannel, sealThrown } from '@rekindle/protocol';
import { Executor } from '../executor/executor.js';
import { announceReady, type Program, type WorkerHost } from '../executor/program.js';
import type { RunningJob } from '../executor/running-job.js';
import { createTurnstiles } from '../ipc/turnstiles.js';
import type { FromWorker, ToWorker } from '../ipc/worker-messages.js';
import { enterExecutor, loadedForTasks } from '../loading/executor-flag.js';
import { loadConfig, loadTaskModule } from '../loading/load-module.js';
import { systemClock, systemRandom } from '../support/system.js';
import { ignore } from '../support/waiting.js';
import { CHANNEL_FD, type Launch, OUT_OF_MEMORY, WATCHDOG_FD } from './process-worker.js';
import { trackSubprocesses } from './subprocesses.js';
import type { WatchdogData } from './watchdog.js';

/* The entry point of a worker process. */

let program: Program | undefined;
// If the pipe breaks, the node has died, and the watchdog ends this process.
const pipe = new Socket({ fd: CHANNEL_FD }).on('error', ignore);
const channel = openChannel<ToWorker | Launch, FromWorker>(pipe, (message) => {
  if (message.type === 'launch') void launch(message);
  else program?.receive(message);
});
process.title = 'rekindle executor';
enterExecutor();

let dying = false;

function send(message: FromWorker, sent?: () => void): void {
  if (!dying) channel(message, sent);
}

const currentJob = new AsyncLocalStorage<RunningJob>();

function die(error: unknown): void {
  const job = currentJob.getStore();
  send({ type: 'fatal', error: sealThrown(error), leftBy: job?.wasReported ? job.id : undefined }, () =>
    process.exit(1),
  );
  dying = true;
}

process.on('exit', () => program instanceof Executor && program.cutShort());
process.on('uncaughtException', die);
process.on('unhandledRejection', (error) => {
  const job = currentJob.getStore();
  // Nothing waits for that promise, so the jobs that run now can safely go on.
  if (job?.wasReported) send({ type: 'stray-rejection', error: sealThrown(error), leftBy: job.id });
  else die(error);
});
// A service manager signals every process in the unit. The node decides when its executors end.
process.on('SIGTERM', () => send({ type: 'signalled' }));

async function launch({ role, module, config, localSpis, memoryMiB }: Launch): Promise<void> {
  const turnstiles = createTurnstiles();
  const workerData: WatchdogData = { fd: WATCHDOG_FD, turnstiles, memoryMiB, lastWords: OUT_OF_MEMORY };
  new Thread(new URL('./watchdog.js', import.meta.url), { workerData, execArgv: [] });
  const tasks = await loadedForTasks(() => loadTaskModule(module));
  const host: WorkerHost = {
    tasks,
    spis: role.coordinator && config !== undefined ? await loadConfig(config) : {},
    missingSpis: localSpis,
    turnstiles,
    clock: systemClock,
    random: systemRandom,
    send,
    // Unhandled rejections surface before this, so a job that leaves one is blamed for it.
    soon: setImmediate,
    within: (job, body) => currentJob.run(job, body),
    subprocessesEnded: trackSubprocesses(currentJob),
    exit: () => send({ type: 'stopped' }, () => process.exit(0)),
  };
  // Executors start faster without the origin's code.
  program = role.coordinator
    ? new (await import('../coordinator/coordinator.js')).Coordinator(role.coordinator, host)
    : new Executor(role.node, host);
  announceReady(host);
}

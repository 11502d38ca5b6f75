import { spawn } from 'node:child_process';
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import type { GridSpis } from '@rekindle/core';
import { channelReader, channelWriter, gatherWrites } from '@rekindle/protocol';
import type { WatchdogAnswer } from '../ipc/watchdog-messages.js';
import type { MemoryEnd, SpawnWorker } from '../ipc/worker.js';
import type { FromWorker, ToWorker, WorkerRole } from '../ipc/worker-messages.js';
import { ignore } from '../support/waiting.js';
import type { SharedLimit } from './shared-limit.js';
import type { WorkerCode } from './worker-code.js';

export interface ProcessSettings {
  readonly code: WorkerCode;
  readonly localSpis: readonly (keyof GridSpis)[];
  readonly memoryMiB: number | undefined;
  readonly stdout: 'stdout' | 'stderr';
}

/** The first message to a worker process. */
export interface Launch extends ProcessSettings {
  readonly type: 'launch';
  readonly role: WorkerRole;
  /** The node's working directory, if the worker starts in another. */
  readonly directory: string | undefined;
}

/** A pipe for each direction: a failed write to a dead process would discard its unread messages. */
export const TO_WORKER_FD = 3;
export const FROM_WORKER_FD = 4;
export const WATCHDOG_FD = 5;

/** What the watchdog thread writes before it ends a process that has outgrown its cap. An `Overrun` may follow. */
export const OUT_OF_MEMORY = 'out-of-memory';

/**
 * V8 counts buffers towards a heap's limit, which for a small heap is only some 20 MB away. So payloads would cause one
 * full collection after another. It runs none below this size.
 */
export const SMALLEST_HEAP_FLAG = '--initial-old-space-size=64';

export interface MemoryRules {
  /** A metered executor's heap limit, which is beyond what any job can declare. */
  readonly meteredMiB: number;
  /** Set in a container. */
  readonly shared: SharedLimit | undefined;
}

export function processWorkers(usual: ProcessSettings, { meteredMiB, shared }: MemoryRules): SpawnWorker {
  const { args, startIn, startEnv } = usual.code;
  return (role, listener) => {
    const settings = role.isMetered ? { ...usual, memoryMiB: meteredMiB } : usual;
    const flags = settings.memoryMiB ? [`--max-old-space-size=${settings.memoryMiB}`] : [];
    const child = spawn(process.execPath, [SMALLEST_HEAP_FLAG, ...flags, ...args], {
      cwd: startIn,
      env: { ...process.env, ...startEnv },
      // A process group of its own: Ctrl-C does not reach it, and one signal ends all that it started.
      detached: true,
      stdio: ['ignore', settings.stdout === 'stdout' ? 1 : 2, 2, 'pipe', 'pipe', 'pipe'],
    });
    const askers: ((answer: WatchdogAnswer) => void)[] = [];
    let failure: string | undefined;
    let memory: MemoryEnd | undefined;
    let groupEnded = false;
    const kill = (): void => {
      try {
        if (child.pid !== undefined && !groupEnded) process.kill(-child.pid, 'SIGKILL');
      } catch {
        child.kill('SIGKILL');
      }
    };

    const unwatch =
      child.pid === undefined
        ? undefined
        : shared?.watch({
            pid: child.pid,
            role: role.coordinator ? 'coordinator' : role.isMetered ? 'metered' : 'ordinary',
            end() {
              memory = 'crowded';
              failure = "was the largest when the node's processes together reached their memory limit";
              kill();
            },
          });

    child.on('error', (error) => {
      failure ??= `could not be started (${error.message})`;
    });
    child.on('exit', () => {
      kill();
      groupEnded = true;
      unwatch?.();
    });
    child.on('close', (code, signal) => listener.exited(failure ?? describeExit(code, signal), memory));

    // A pipe that fails, or was never made, means that the process is ending, which `close` reports.
    const pipeAt = (fd: number): Duplex =>
      ((child.stdio?.[fd] as Duplex | undefined) ?? new Socket().destroy()).on('error', ignore);
    const watchdog = pipeAt(WATCHDOG_FD);
    createInterface(watchdog)
      .on('error', ignore)
      .on('line', (line) => {
        if (line === OUT_OF_MEMORY) failure = `ran out of memory (executorMemory is ${settings.memoryMiB} MiB)`;
        // A process that is killed may leave half a line.
        if (!line.endsWith('}')) return;
        if (line.startsWith(OUT_OF_MEMORY)) {
          memory = JSON.parse(line.slice(OUT_OF_MEMORY.length));
          failure = 'used more memory than its jobs had declared';
        } else askers.shift()?.(JSON.parse(line));
      });
    pipeAt(FROM_WORKER_FD).on('data', channelReader<FromWorker>(listener.received));
    const toWorker = pipeAt(TO_WORKER_FD).resume();
    const write = channelWriter<ToWorker | Launch>(toWorker);
    const send = (message: ToWorker | Launch): void => {
      // One event can give a worker many batches or answers, which then wake it once.
      gatherWrites(toWorker);
      write(message);
    };
    send({ type: 'launch', ...settings, role, directory: startIn && process.cwd() });
    return {
      pid: child.pid,
      send,
      ask(question, answered) {
        askers.push(answered);
        watchdog.write(`${JSON.stringify(question)}\n`);
      },
      kill,
    };
  };
}

function describeExit(code: number | null, signal: string | null): string {
  if (signal === null) return `exited with code ${code}`;
  const mayBeMemory = signal === 'SIGABRT' || signal === 'SIGTRAP' || signal === 'SIGKILL';
  return `was ended by ${signal}${mayBeMemory ? ', as happens when it runs out of memory' : ''}`;
}

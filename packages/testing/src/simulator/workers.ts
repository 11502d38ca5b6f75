import type { Random, TaskDefinition } from '@rekindle/core';
import { inlineWorkers, type RunObserver, type SpawnWorker } from '@rekindle/runtime';
import { VirtualProcess } from '../virtual-process.js';
import type { Machine } from './machine.js';

/** An executor or a coordinator, as a child process of its node. */
export interface SimulatedWorker {
  readonly process: VirtualProcess;
  readonly machine: Machine;
  readonly role: 'executor' | 'coordinator';
  /** The tag of the task whose method is being called. */
  taskOnThread: number | undefined;
  /** It is neither blocked nor crashing. */
  isResponsive: boolean;
  /** Ends it behind its node's back. A coordinator's last words name the task with this tag, unless that is 0. */
  crash(tag: number): void;
  /** Nothing goes in or out for `ms`, except that its watchdog answers, and names `holder`. */
  block(holder: number, ms: number, ended?: () => void): void;
}

export interface WorkerSetup {
  readonly machine: Machine;
  readonly tasks: readonly TaskDefinition[];
  readonly random: Random;
  readonly observer: RunObserver;
  /** The delay on the channel between node and worker. */
  readonly latency: number;
  /** Kept up to date with the workers that are alive. */
  readonly alive: Set<SimulatedWorker>;
}

/** The real inline workers, each with a process of its own, so that one can die and take its jobs' timers along. */
export function simulatedWorkers({ machine, tasks, random, observer, latency, alive }: WorkerSetup): SpawnWorker {
  const relay = (step: () => void): void => (latency > 0 ? void machine.setTimeout(step, latency) : machine.run(step));
  return (role, listener) => {
    const process = new VirtualProcess(machine);
    let threadHolder = 0;
    let unblocking: unknown;
    /** What a blocked worker has yet to send. */
    let unsent: (() => void)[] | undefined;
    const noteHarm = (): void => {
      self.isResponsive = false;
      if (role.coordinator) machine.lostCoordinator = true;
      else machine.hadCulprit = true;
    };
    const self: SimulatedWorker = {
      process,
      machine,
      role: role.coordinator ? 'coordinator' : 'executor',
      taskOnThread: undefined,
      isResponsive: true,
      crash(tag) {
        noteHarm();
        if (tag !== 0) queueMicrotask(() => relay(() => listener.received({ type: 'ended-by', tag })));
        worker.kill();
      },
      block(holder, ms, ended) {
        const sends: (() => void)[] = [];
        noteHarm();
        [threadHolder, unsent] = [holder, sends];
        process.freeze();
        if (!Number.isFinite(ms)) return;
        unblocking = machine.setTimeout(() => {
          [threadHolder, unsent] = [0, undefined];
          for (const send of sends) send();
          ended?.();
          // In a later turn, since the code that blocked runs on to its end first.
          unblocking = machine.setTimeout(() => {
            self.isResponsive = true;
            process.thaw();
          }, 0);
        }, ms);
      },
    };
    const withinTask = <TValue>(tag: number, body: () => TValue): TValue => {
      const outer = self.taskOnThread;
      self.taskOnThread = tag;
      try {
        return body();
      } finally {
        self.taskOnThread = outer;
      }
    };
    const served = tasks.map((task): [string, TaskDefinition] => [
      task.name,
      { ...task, create: () => Object.assign(task.create(), { worker: self }) },
    ]);
    const host = { tasks: new Map(served), spis: {}, clock: process, random, observer, withinTask };
    const worker = inlineWorkers(host)(role, {
      received(message) {
        const send = (): void => relay(() => listener.received(message));
        if (message.type === 'ready' && machine.isModuleBroken) worker.kill();
        else if (unsent) unsent.push(send);
        else send();
      },
      exited(how) {
        process.kill();
        machine.clearTimeout(unblocking);
        alive.delete(self);
        relay(() => listener.exited(how));
      },
    });
    alive.add(self);
    return {
      pid: undefined,
      send: (message) => relay(() => process.run(() => worker.send(message))),
      ask: (question, answered) =>
        relay(() => worker.ask(question, (answer) => relay(() => answered({ ...answer, threadHolder })))),
      kill: worker.kill,
    };
  };
}

import type { Random, TaskDefinition } from '@rekindle/core';
import { inlineWorkers, type RunObserver, type SpawnWorker } from '@rekindle/runtime';
import { VirtualProcess } from '../virtual-process.js';
import type { Machine } from './machine.js';

/** An executor or a coordinator, as a child process of its node. */
export interface SimulatedWorker {
  readonly process: VirtualProcess;
  readonly machine: Machine;
  readonly role: 'executor' | 'coordinator';
  /** Ends it behind its node's back. */
  crash(): void;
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
    const self: SimulatedWorker = {
      process,
      machine,
      role: role.coordinator ? 'coordinator' : 'executor',
      crash() {
        if (role.coordinator) machine.lostCoordinator = true;
        else machine.lostExecutor = true;
        worker.kill();
      },
    };
    const served = tasks.map((task): [string, TaskDefinition] => [
      task.name,
      { ...task, create: () => Object.assign(task.create(), { worker: self }) },
    ]);
    const host = { tasks: new Map(served), spis: {}, clock: process, random, observer };
    const worker = inlineWorkers(host)(role, {
      received: (message) => relay(() => listener.received(message)),
      exited(how) {
        process.kill();
        alive.delete(self);
        relay(() => listener.exited(how));
      },
    });
    alive.add(self);
    return {
      pid: undefined,
      send: (message) => relay(() => worker.send(message)),
      ask: (question, answered) => relay(() => worker.ask(question, (answer) => relay(() => answered(answer)))),
      kill: worker.kill,
    };
  };
}

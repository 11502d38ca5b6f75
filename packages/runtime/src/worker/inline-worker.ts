import { Coordinator, type CoordinatorHost } from '../coordinator/coordinator.js';
import { Executor } from '../executor/executor.js';
import { announceReady, type Program, type WorkerHost } from '../executor/program.js';
import { createStartGates } from '../ipc/start-gates.js';
import { answerFrom } from '../ipc/watchdog-messages.js';
import type { SpawnWorker } from '../ipc/worker.js';
import { ignore } from '../support/waiting.js';

/** Runs job code on the node's own thread. A kill can only abort its jobs and stop listening to them. */
export function inlineWorkers(
  given: Pick<CoordinatorHost, 'tasks' | 'spis' | 'clock' | 'random' | 'sharesProcess' | 'withinTask'>,
): SpawnWorker {
  return (role, listener) => {
    let alive = true;
    // Neither side expects to be called back from inside its own call.
    const later = (step: () => void): void => queueMicrotask(() => alive && step());
    const end = (how: string): void => {
      alive = false;
      program.halt();
      listener.exited(how);
    };
    const gates = createStartGates();
    const host: WorkerHost = {
      ...given,
      missingSpis: [],
      gates,
      send: (message, sent) =>
        later(() => {
          listener.received(message);
          sent?.();
        }),
      soon: queueMicrotask,
      within: (_, body) => body(),
      subprocesses: { ended: async () => {}, kill: ignore },
      exit: () => later(() => end('stopped')),
    };
    const program: Program = role.coordinator ? new Coordinator(role.coordinator, host) : new Executor(role.node, host);
    announceReady(host);
    return {
      pid: undefined,
      send: (message) => later(() => program.receive(message)),
      ask: (question, answered) => later(() => answered(answerFrom({ gates }, question))),
      kill: () => later(() => end('was killed')),
    };
  };
}

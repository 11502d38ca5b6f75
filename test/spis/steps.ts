import { setTimeout } from 'node:timers/promises';
import { type GridNode, GridTask, GridTaskName, type JobContext, JobFailoverError } from 'rekindle';
import { gate, mark } from '../support/trail.js';

/** What one job does. Its value is the name of the node that finished it. */
export interface Step {
  /** The node that `map` puts it on. */
  on?: string;
  /** Recorded with its start, and a key for affinity. */
  label?: string;
  /** It asks to be moved from these nodes, and on this many attempts. */
  failOn?: string[];
  failures?: number;
  /** Every attempt waits at `gate`; only the first waits at `firstGate`. */
  gate?: string;
  firstGate?: string;
  ms?: number;
}

export type TrailedStep = Step & { trail: string };

abstract class Steps extends GridTask {
  async execute(step: TrailedStep, job: JobContext) {
    const { trail, failOn = [], failures = 0 } = step;
    const { signal, node, attempt } = job;
    mark(trail, job, 'start', step.label);
    signal.addEventListener('abort', () => mark(trail, job, 'abort'));
    if (step.firstGate && attempt === 1) await gate(trail, step.firstGate, signal);
    if (step.gate) await gate(trail, step.gate, signal);
    if (step.ms) await setTimeout(step.ms, undefined, { signal });
    if (failOn.includes(node.name) || attempt <= failures) throw new JobFailoverError(`Not on ${node.name}.`);
    return node.name;
  }
}

@GridTaskName('balanced')
export class Balanced extends Steps {
  split(steps: TrailedStep[]) {
    return steps;
  }
}

@GridTaskName('placed')
export class Placed extends Steps {
  map(steps: TrailedStep[], nodes: GridNode[]) {
    return steps.map((arg) => ({ arg, node: nodes.find(({ name }) => name === arg.on)! }));
  }
}

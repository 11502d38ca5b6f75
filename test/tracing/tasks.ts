import { trace } from '@opentelemetry/api';
import { NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { GridTask, inExecutor, type JobContext } from 'rekindle';
import { gate, mark } from '../support/trail.js';

if (inExecutor()) new NodeTracerProvider().register();

/** Gives the place in the trace of a span that the job opens after an `await`. */
export class Traced extends GridTask {
  split({ trail, jobs }: { trail: string; jobs: number }) {
    return Array<string>(jobs).fill(trail);
  }
  async execute(trail: string, job: JobContext) {
    mark(trail, job);
    await gate(trail, 'gate', job.signal);
    const span: any = trace.getTracer('application').startSpan('query');
    span.end();
    return { pid: process.pid, ...span.spanContext(), parentId: span.parentSpanContext?.spanId };
  }
}

export class Throws extends GridTask {
  split() {
    return [0];
  }
  execute() {
    throw new Error('bad row');
  }
}

export class Delegates extends GridTask {
  split(trail: string) {
    return [trail];
  }
  execute(trail: string, job: JobContext) {
    return job.execute(Traced, { trail, jobs: 1 });
  }
}

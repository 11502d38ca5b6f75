import { context, SpanStatusCode, TraceFlags, trace } from '@opentelemetry/api';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { gridsServing } from '../jobs/served-grids.js';
import { compiled } from '../support/compiled.js';
import { failureOf, testCluster } from '../support/grids.js';
import { newTrail } from '../support/trail.js';
import { Delegates, Throws, Traced } from './tasks.js';

const TASKS = await compiled('./tasks.ts', import.meta.url);
const serve = await gridsServing(TASKS);

const exporter = new InMemorySpanExporter();
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
beforeEach(() => exporter.reset());

function spansNamed(name: string) {
  return exporter
    .getFinishedSpans()
    .filter((span) => span.name === name)
    .map((span) => ({
      ...span.spanContext(),
      parentId: span.parentSpanContext?.spanId,
      status: span.status,
      attributes: span.attributes,
    }));
}

function openTrail() {
  const trail = newTrail(onTestFinished);
  trail.open();
  return trail.path;
}

test("a caller's span holds the task's, which holds each attempt's, which holds the job's own in another process", async () => {
  const grid = await serve({ name: 'a', concurrency: 2 });
  const trail = openTrail();
  const values = await trace
    .getTracer('application')
    .startActiveSpan('request', (span) =>
      grid.execute(Traced, { trail, jobs: 6 }, { id: 'run-1' }).finally(() => span.end()),
    );
  const [{ traceId, spanId: requestId }] = spansNamed('request');
  const tasks = spansNamed('task Traced');
  const status = { code: SpanStatusCode.UNSET };
  expect(tasks).toMatchObject([
    {
      traceId,
      parentId: requestId,
      status,
      attributes: { 'rekindle.task.id': 'run-1', 'rekindle.task.name': 'Traced' },
    },
  ]);
  const attempts = spansNamed('job Traced');
  expect(attempts).toHaveLength(6);
  for (const [index, own] of values.entries()) {
    expect(own.pid).not.toBe(process.pid);
    expect(own.traceId).toBe(traceId);
    expect(attempts.find(({ spanId }) => spanId === own.parentId)).toMatchObject({
      parentId: tasks[0].spanId,
      status,
      attributes: {
        'rekindle.job.id': `run-1/${index}`,
        'rekindle.job.attempt': 1,
        'rekindle.node.id': grid.nodes()[0].id,
        'rekindle.node.name': 'a',
      },
    });
  }
});

test('an attempt whose node is killed has a failed span, beside that of the attempt that succeeds', async () => {
  const { grid, nodes } = await testCluster(TASKS, ['a', 'b']);
  const trail = newTrail(onTestFinished);
  const task = grid.submit(Traced, { trail: trail.path, jobs: 1 });
  const [first] = await trail.reached(1);
  nodes[first.node].kill();
  const [, second] = await trail.reached(2);
  trail.open();
  const [own] = await task.result;
  const [{ spanId: parentId, status }] = spansNamed('task Traced');
  expect(status.code).toBe(SpanStatusCode.UNSET);
  expect(spansNamed('job Traced')).toMatchObject([
    {
      parentId,
      status: { code: SpanStatusCode.ERROR },
      attributes: { 'rekindle.job.attempt': 1, 'rekindle.node.name': first.node, 'rekindle.failure': 'node-left' },
    },
    { parentId, spanId: own.parentId, attributes: { 'rekindle.job.attempt': 2, 'rekindle.node.name': second.node } },
  ]);
});

test('a job that throws, and a cancel, each end every span and mark the failure', async () => {
  const grid = await serve();
  await failureOf(grid.execute(Throws));
  expect([...spansNamed('job Throws'), ...spansNamed('task Throws')]).toMatchObject([
    { status: { code: SpanStatusCode.ERROR, message: 'bad row' }, attributes: { 'rekindle.failure': 'exception' } },
    { status: { code: SpanStatusCode.ERROR }, attributes: { 'rekindle.failure': 'JOB_FAILED' } },
  ]);

  const trail = newTrail(onTestFinished);
  const task = grid.submit(Traced, { trail: trail.path, jobs: 1 });
  await trail.reached(1);
  task.cancel();
  await failureOf(task.result);
  expect(spansNamed('job Traced')).toHaveLength(1);
  expect(spansNamed('task Traced')).toMatchObject([{ attributes: { 'rekindle.failure': 'TASK_CANCELLED' } }]);
});

test("the jobs of a subtask are in the trace of its parent's task", async () => {
  const grid = await serve();
  const [[own]] = await grid.execute(Delegates, openTrail());
  expect(own.traceId).toBe(spansNamed('task Delegates')[0].traceId);
});

test('a trace that is not sampled stays so in the jobs and in their subtasks', async () => {
  const grid = await serve();
  const unsampled = { traceId: 'ab'.repeat(16), traceFlags: TraceFlags.NONE };
  const request = trace.setSpanContext(context.active(), { ...unsampled, spanId: 'cd'.repeat(8) });
  const values = await context.with(request, () =>
    Promise.all([grid.execute(Traced, { trail: openTrail(), jobs: 2 }), grid.execute(Delegates, openTrail())]),
  );
  expect(values.flat(2)).toMatchObject([unsampled, unsampled, unsampled]);
  expect(exporter.getFinishedSpans()).toEqual([]);
});

import { context, propagation, type Span, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { type GridNode, messageOf } from '@rekindle/core';
import type { Job } from './job.js';

/* Attempts are traced on the origin, so that one whose node was killed still has its span. */

const TRACER = 'rekindle';

/** `undefined` unless the application has an OpenTelemetry SDK that samples this task. */
export function startTaskSpan(taskId: string, taskName: string): Span | undefined {
  const span = trace.getTracer(TRACER).startSpan(`task ${taskName}`);
  return span.isRecording()
    ? span.setAttributes({ 'rekindle.task.id': taskId, 'rekindle.task.name': taskName })
    : undefined;
}

export function startAttemptSpan(taskSpan: Span, job: Job, node: GridNode): Span {
  const attributes = {
    'rekindle.job.id': job.id,
    'rekindle.job.attempt': job.attempt,
    'rekindle.node.id': node.id,
    'rekindle.node.name': node.name,
  };
  const parent = trace.setSpan(context.active(), taskSpan);
  return trace.getTracer(TRACER).startSpan(`job ${job.taskName}`, { kind: SpanKind.PRODUCER, attributes }, parent);
}

/** Makes the spans of the job's own code children of its attempt. */
export function traceHeadersOf(span: Span): Record<string, string> {
  const headers = {};
  propagation.inject(trace.setSpan(context.active(), span), headers);
  return headers;
}

export function endSpan(span: Span, failure?: string, error?: Error): void {
  if (!span.isRecording()) return;
  if (failure) {
    span.setAttribute('rekindle.failure', failure);
    span.setStatus({ code: SpanStatusCode.ERROR, message: messageOf(error ?? failure) });
  }
  span.end();
}

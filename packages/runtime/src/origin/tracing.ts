import {
  context,
  isSpanContextValid,
  propagation,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';
import { type Attempt, messageOf } from '@rekindle/core';
import type { TraceHeaders } from '../support/trace-context.js';

const TRACER = 'rekindle';

/** A run's spans. Attempts are traced on the origin, so that one whose node was killed still has its span. */
export class RunTrace {
  readonly #span: Span;
  readonly #taskId: string;
  readonly #taskName: string;
  readonly #attempts = new Map<Attempt, Span>();
  /** Jobs must hear that their trace is not sampled, or each would start a sampled one of its own. */
  readonly #unsampled: TraceHeaders | undefined;

  /** `undefined` unless the application has an OpenTelemetry SDK. */
  static start(taskId: string, taskName: string): RunTrace | undefined {
    const span = trace.getTracer(TRACER).startSpan(`task ${taskName}`);
    return span.isRecording() || isSpanContextValid(span.spanContext())
      ? new RunTrace(span, taskId, taskName)
      : undefined;
  }

  private constructor(span: Span, taskId: string, taskName: string) {
    this.#span = span.setAttributes({ 'rekindle.task.id': taskId, 'rekindle.task.name': taskName });
    this.#taskId = taskId;
    this.#taskName = taskName;
    this.#unsampled = span.isRecording() ? undefined : headersOf(span);
  }

  /** Gives the headers that make the spans of the job's own code children of the attempt. */
  attemptStarted(index: number, attempt: Attempt): TraceHeaders {
    if (this.#unsampled) return this.#unsampled;
    const attributes = {
      'rekindle.job.id': `${this.#taskId}/${index}`,
      'rekindle.job.attempt': attempt.number,
      'rekindle.node.id': attempt.node.id,
      'rekindle.node.name': attempt.node.name,
    };
    const parent = trace.setSpan(context.active(), this.#span);
    const options = { kind: SpanKind.PRODUCER, attributes };
    const span = trace.getTracer(TRACER).startSpan(`job ${this.#taskName}`, options, parent);
    this.#attempts.set(attempt, span);
    return headersOf(span);
  }

  attemptEnded(attempt: Attempt, cause?: string, error?: Error): void {
    const span = this.#attempts.get(attempt);
    this.#attempts.delete(attempt);
    if (span) endSpan(span, cause, error);
  }

  end(code?: string, error?: Error): void {
    endSpan(this.#span, code, error);
  }
}

function headersOf(span: Span): TraceHeaders {
  const headers = {};
  propagation.inject(trace.setSpan(context.active(), span), headers);
  return headers;
}

function endSpan(span: Span, failure?: string, error?: Error): void {
  if (failure) {
    span.setAttribute('rekindle.failure', failure);
    span.setStatus({ code: SpanStatusCode.ERROR, message: messageOf(error ?? failure) });
  }
  span.end();
}

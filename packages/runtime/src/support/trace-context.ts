export type TraceHeaders = Record<string, string>;

/** Runs `body` as a child of the span that `headers` name. OpenTelemetry is loaded only by those who trace. */
export async function inTrace<TValue>(headers: TraceHeaders, body: () => TValue): Promise<Awaited<TValue>> {
  const { context, propagation } = await import('@opentelemetry/api');
  return await context.with(propagation.extract(context.active(), headers), body);
}

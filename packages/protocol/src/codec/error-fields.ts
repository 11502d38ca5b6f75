import { define } from './classes.js';

const BUILT_IN = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];
const HIDDEN_FIELDS = new Set(['name', 'message', 'stack', 'cause', 'errors']);

/** All that an error is, including what it hides or inherits. */
export function fieldsOf(error: Error): Record<string, unknown> {
  const { name, message, stack, cause, code, errors } = error as Partial<AggregateError> & { code?: unknown };
  const optional = Object.entries({ cause, code, errors }).filter(([, value]) => value !== undefined);
  return { ...error, name, message, stack, ...Object.fromEntries(optional) };
}

/** An error of the built-in class with this name, or else a plain `Error`. It has no stack. */
export function emptyError(name: unknown): Error {
  const { stackTraceLimit } = Error;
  // V8 would capture a stack, and format it just to have it replaced. That took longer than the rest of the copy.
  Reflect.set(Error, 'stackTraceLimit', undefined);
  const error = new (BUILT_IN.find((builtIn) => builtIn.name === name) ?? Error)();
  Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  return error;
}

export function setErrorField(error: Error, key: string, value: unknown): void {
  if (key !== 'name' || error.name !== value) define(error, key, value, !HIDDEN_FIELDS.has(key));
}

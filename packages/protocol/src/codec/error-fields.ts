import { withoutStacks } from '../stacks.js';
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
  return withoutStacks(() => new (BUILT_IN.find((builtIn) => builtIn.name === name) ?? Error)());
}

export function setErrorField(error: Error, key: string, value: unknown): void {
  if (key !== 'name' || error.name !== value) define(error, key, value, !HIDDEN_FIELDS.has(key));
}

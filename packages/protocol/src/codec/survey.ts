import { types } from 'node:util';
import { GridError } from '@rekindle/core';

/** The largest argument, value, error, checkpoint or shared datum, once encoded. */
const MAX_PAYLOAD_BYTES = 512 * 2 ** 20;
export const MAX_NESTING = 500;

export function checkSize(bytes: number, root: string): void {
  if (bytes <= MAX_PAYLOAD_BYTES) return;
  throw new GridError(
    'PAYLOAD_TOO_LARGE',
    `Cannot send ${root}: it takes ${bytes} bytes, and the limit is ${MAX_PAYLOAD_BYTES} (512 MiB). ` +
      'Split it into smaller jobs, or store it elsewhere and send its address.',
  );
}

export function isPlainObject(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** A step into a value: a property, an index, or a ready-made piece of path. */
type PathStep = string | number | { readonly text: string };

function formatStep(step: PathStep): string {
  if (typeof step === 'object') return step.text;
  return typeof step === 'string' && /^[A-Za-z_$][\w$]*$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
}

const SHOWN_STEPS = 20;

/** Walks a value before it is encoded, to refuse what would not arrive whole and to say where it is. */
export class Survey {
  hasErrors = false;
  readonly #root: string;
  readonly #path: PathStep[] = [];
  readonly #seen = new Set<object>();
  /** A lower bound, which is enough to refuse a huge value without copying it. */
  #bytes = 0;

  constructor(value: unknown, root: string) {
    this.#root = root;
    this.#visit(value);
    checkSize(this.#bytes, root);
  }

  #visit(value: unknown): void {
    if (typeof value === 'string') this.#bytes += value.length;
    else if (typeof value === 'function' || typeof value === 'symbol') this.#refuse(`it is a ${typeof value}`);
    else if (typeof value === 'object' && value !== null && !this.#seen.has(value)) {
      this.#seen.add(value);
      this.#visitObject(value);
    }
  }

  #visitObject(value: object): void {
    if (this.#path.length >= MAX_NESTING) this.#refuse(`it is nested more than ${MAX_NESTING} deep`);
    if (types.isProxy(value)) this.#refuse('it is a Proxy');
    if (Array.isArray(value)) value.forEach(this.#visitAt, this);
    else if (isPlainObject(value)) this.#visitProperties(value);
    else if (ArrayBuffer.isView(value) || types.isArrayBuffer(value)) this.#bytes += value.byteLength;
    else if (types.isMap(value) || types.isSet(value)) this.#visitCollection(value);
    else if (types.isNativeError(value)) this.#visitError(value);
    else if (isOpaque(value)) return;
    else if (Object.keys(value).length > 0) this.#visitProperties(value);
    else this.#refuse(`it is a ${value.constructor?.name}, whose contents are hidden`);
  }

  #visitAt(value: unknown, step: PathStep): void {
    if (typeof value === 'number') return;
    this.#path.push(step);
    this.#visit(value);
    this.#path.pop();
  }

  #visitProperties(value: object): void {
    for (const key of Object.keys(value)) this.#visitAt(value[key as keyof object], key);
  }

  #visitCollection(collection: ReadonlyMap<unknown, unknown> | ReadonlySet<unknown>): void {
    let position = 0;
    for (const [key, value] of collection.entries()) {
      if (typeof key !== 'string' || key !== value) this.#visitAt(key, { text: `.keys()[${position}]` });
      const text = typeof key === 'string' ? `.get(${JSON.stringify(key)})` : `.values()[${position}]`;
      this.#visitAt(value, { text });
      position++;
    }
  }

  #visitError(error: Error): void {
    this.hasErrors = true;
    this.#visitProperties(fieldsOf(error));
  }

  #refuse(reason: string): never {
    const steps = this.#path.slice(0, SHOWN_STEPS).map(formatStep);
    const path = `${this.#root}${steps.join('')}${this.#path.length > SHOWN_STEPS ? '…' : ''}`;
    throw new GridError('NOT_SENDABLE', `Cannot send ${path}: ${reason}. Replace it with plain data.`);
  }
}

/** Whether V8 encodes it whole, with no other value inside. */
export function isOpaque(value: object): boolean {
  const isBytes = ArrayBuffer.isView(value) || types.isArrayBuffer(value);
  return isBytes || types.isDate(value) || types.isRegExp(value) || types.isBoxedPrimitive(value);
}

/** All that an error is, including what it hides or inherits. */
export function fieldsOf(error: Error): Record<string, unknown> {
  const { name, message, stack, cause, code, errors } = error as Partial<AggregateError> & { code?: unknown };
  const optional = Object.entries({ cause, code, errors }).filter(([, value]) => value !== undefined);
  return { ...error, name, message, stack, ...Object.fromEntries(optional) };
}

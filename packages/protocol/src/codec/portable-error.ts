import { EventEmitter } from 'node:events';
import { types } from 'node:util';
import { isSecretField, isSecretParameter, messageOf, REDACTED, redactText, registeredTypeOf } from '@rekindle/core';
import { builtInClassOf, define, hasBehaviour, isError } from './classes.js';
import { encode } from './encoding.js';
import { emptyError, setErrorField } from './error-fields.js';

/** About how much of an error's properties is kept, in all and of any one string or binary value. */
const MAX_DETAIL_BYTES = 256 * 1024;
const MAX_PIECE_BYTES = 64 * 1024;
/** Long strings leave this much of the total to the small fields that come after them. */
const RESERVED_BYTES = 32 * 1024;
const SHORT_PIECE_BYTES = 1024;
const BYTES_PER_ITEM = 16;
const MAX_DEPTH = 32;

const TEXT_FIELDS = ['name', 'message', 'stack'];
/** Errors often hide or inherit these. */
const ERROR_FIELDS = ['cause', 'code', 'errors', 'status', 'statusCode', 'retryAfter', 'response'];
const REQUEST_FIELDS = ['method', 'baseURL', 'url', 'protocol', 'host', 'path'];
const RESPONSE_FIELDS = ['status', 'statusCode', 'statusText', 'statusMessage', 'ok', 'url', 'headers', 'data', 'body'];
const HOLDS_PARAMETERS = /(headers?|params|query)$/i;
const SECRET_HEADER = /^((proxy-)?authorization|(set-)?cookie|x-[\w-]{0,40}(key|token))$/i;

const LEFT_OUT = Symbol('left out');

type Fields = Record<string, unknown>;
type Entry = readonly [key: string, value: unknown];

/**
 * A copy of what was thrown that can always be sent: an error with as much of the original's data as fits,
 * and none of a request's credentials.
 */
export function portableError(thrown: unknown): Error {
  return new ErrorCopier().copyThrown(thrown);
}

/** Copies breadth first, so that a huge `response.data` cannot crowd out `response.status`. */
class ErrorCopier {
  readonly #copies = new Map<object, unknown>();
  /** Each fills one container that has been made empty. */
  readonly #unfilled: (() => void)[] = [];
  #bytesLeft = MAX_DETAIL_BYTES;
  #truncated = false;

  copyThrown(thrown: unknown): Error {
    const isObject = typeof thrown === 'object' && thrown !== null;
    const copy = isError(thrown) ? this.#copy(thrown, 0, '') : undefined;
    const error = isError(copy) ? copy : this.#error(isObject ? thrown : {}, 0, messageOf(thrown));
    if (typeof thrown === 'string' && thrown.trim()) error.message = redactText(thrown);
    for (const fill of this.#unfilled) fill();
    if (this.#truncated && error !== thrown) define(error, 'truncated', true);
    return error;
  }

  /** `name` is the key that holds the value. */
  #copy(value: unknown, depth: number, name: string): unknown {
    if (typeof value === 'function' || typeof value === 'symbol') return LEFT_OUT;
    if (!this.#spend(BYTES_PER_ITEM + name.length)) return LEFT_OUT;
    if (typeof value === 'string') return this.#text(value);
    if (typeof value !== 'object' || value === null) return value;
    if (this.#copies.has(value)) return this.#copies.get(value);
    if (depth > MAX_DEPTH) return this.#cut(LEFT_OUT);
    try {
      const copy = this.#object(value, depth, name);
      this.#copies.set(value, copy);
      return copy;
    } catch {
      return LEFT_OUT;
    }
  }

  #object(value: object, depth: number, name: string): unknown {
    if (registeredTypeOf(value) && this.#fitsWhole(value)) return value;
    if (isError(value)) return this.#error(value, depth);
    const builtIn = builtInClassOf(value);
    if (builtIn === 'Array') {
      const add = (list: unknown[], item: unknown) => (list.length in value ? list.push(item) : list.length++);
      return this.#list([], value as unknown[], depth, add);
    }
    if (builtIn === 'Set') return this.#list(new Set(), value as Set<unknown>, depth, (set, item) => set.add(item));
    if (builtIn === 'Map') return this.#map(value as Map<unknown, unknown>, depth, name);
    if (builtIn === 'URL') return this.#text(String(value));
    if (builtIn !== undefined) return this.#fitsWhole(value) ? value : LEFT_OUT;

    const summary = httpSummaryOf(value);
    if (summary) return this.#fill({}, summary, depth, name);
    if (!hasBehaviour(value, undefined)) return this.#fill({}, pick(value, Object.keys(value)), depth, name);
    // Sockets, streams and clients lead to all of the process's state.
    if (value instanceof EventEmitter || types.isPromise(value)) return LEFT_OUT;
    const { toJSON, entries } = value as Fields;
    if (typeof toJSON === 'function') return this.#copy(toJSON.call(value), depth + 1, name);
    const isHeaders = typeof entries === 'function' && HOLDS_PARAMETERS.test(name);
    const fields: Entry[] = isHeaders ? [...entries.call(value)] : pick(value, publicKeysOf(value));
    return fields.length > 0 ? this.#fill({}, fields, depth, name) : LEFT_OUT;
  }

  /** `reason` is the message for a thrown object that is no error and has none. */
  #error(source: object, depth: number, reason?: string): Error {
    const { name, message, stack } = Object.fromEntries(pick(source, TEXT_FIELDS));
    const error = emptyError(name);
    this.#copies.set(source, error);
    // The message is the reason for the failure, so that of the thrown error itself is kept whole.
    const kept = (text: string) => (depth === 0 ? redactText(text) : this.#text(text));
    if (typeof name === 'string') setErrorField(error, 'name', name);
    const hasMessage = typeof message === 'string' && (message !== '' || reason === undefined);
    setErrorField(error, 'message', hasMessage ? kept(message) : (reason ?? messageOf(source)));
    setErrorField(error, 'stack', typeof stack === 'string' ? kept(stack) : String(error));

    const keys = [...new Set([...ERROR_FIELDS, ...Object.keys(source)])].filter((key) => !TEXT_FIELDS.includes(key));
    const fields = (isError(source) ? undefined : httpSummaryOf(source)) ?? pick(source, keys);
    // At once, so that the chain of causes comes before any nested detail.
    this.#setFields(fields, depth, '', (key, item) => setErrorField(error, key, item));
    return error;
  }

  #fill(copy: object, fields: readonly Entry[], depth: number, name: string): object {
    this.#unfilled.push(() => this.#setFields(fields, depth, name, (key, item) => define(copy, key, item)));
    return copy;
  }

  #setFields(fields: readonly Entry[], depth: number, holder: string, set: (key: string, item: unknown) => void): void {
    for (const [key, value] of fields) {
      const item = this.#copy(hidden(value, key, holder), depth + 1, key);
      if (item !== LEFT_OUT) set(key, item);
    }
  }

  /** An item that cannot be sent becomes `undefined`, so that the others keep their positions. */
  #list<TList>(copy: TList, items: Iterable<unknown>, depth: number, add: (list: TList, item: unknown) => void): TList {
    this.#unfilled.push(() => {
      let previous: unknown;
      for (const value of items) {
        // Raw headers are a list of names and values in turn.
        const isSecret = typeof previous === 'string' && SECRET_HEADER.test(previous);
        const item = this.#copy(isSecret ? REDACTED : value, depth + 1, '');
        if (item === LEFT_OUT && this.#bytesLeft <= 0) return;
        add(copy, item === LEFT_OUT ? undefined : item);
        previous = value;
      }
    });
    return copy;
  }

  #map(map: Map<unknown, unknown>, depth: number, name: string): Map<unknown, unknown> {
    const copy = new Map<unknown, unknown>();
    this.#unfilled.push(() => {
      for (const [key, value] of map) {
        const safe = typeof key === 'string' ? hidden(value, key, name) : value;
        const entry = [this.#copy(key, depth + 1, ''), this.#copy(safe, depth + 1, '')] as const;
        if (!entry.includes(LEFT_OUT)) copy.set(...entry);
        else if (this.#bytesLeft <= 0) return;
      }
    });
    return copy;
  }

  get #room(): number {
    return Math.max(SHORT_PIECE_BYTES, Math.min(MAX_PIECE_BYTES, this.#bytesLeft - RESERVED_BYTES));
  }

  #text(text: string): string {
    const room = this.#room;
    this.#bytesLeft -= Math.min(room, text.length);
    // A little more is read than is kept, so that a credential which straddles the cut is still recognised.
    const safe = redactText(text.slice(0, room + 4096));
    return text.length <= room ? safe : this.#cut(`${safe.slice(0, room)}…`);
  }

  #fitsWhole(value: object): boolean {
    try {
      return this.#spend(encode(value, 'error', this.#room).length);
    } catch {
      return this.#cut(false);
    }
  }

  #spend(bytes: number): boolean {
    const fits = this.#bytesLeft > 0;
    this.#bytesLeft -= bytes;
    return fits || this.#cut(false);
  }

  #cut<TRest>(rest: TRest): TRest {
    this.#truncated = true;
    return rest;
  }
}

function hidden(value: unknown, key: string, holder: string): unknown {
  const isSecret = HOLDS_PARAMETERS.test(holder) ? isSecretParameter(key) : isSecretField(key);
  return isSecret && value && value !== true ? REDACTED : value;
}

/** Leaves out a property that is absent, or whose getter throws. */
function pick(source: object, keys: readonly string[]): Entry[] {
  const entries: Entry[] = [];
  for (const key of keys) {
    try {
      const value = (source as Fields)[key];
      if (value !== undefined || Object.prototype.propertyIsEnumerable.call(source, key)) entries.push([key, value]);
    } catch {}
  }
  return entries;
}

function publicKeysOf(instance: object): string[] {
  return Object.keys(instance).filter((key) => !key.startsWith('_'));
}

/** What is kept of an HTTP client's request or live response. `undefined` for any other object. */
function httpSummaryOf(value: object): Entry[] | undefined {
  const { method, status, statusCode } = value as Fields;
  if (!('headers' in value || 'getHeaders' in value)) return undefined;
  if (typeof (status ?? statusCode) === 'number') {
    return hasBehaviour(value, undefined) ? pick(value, RESPONSE_FIELDS) : undefined;
  }
  if (typeof method !== 'string') return undefined;
  // A request's headers, query and body may hold credentials under any name.
  return pick(value, REQUEST_FIELDS).map(([key, text]) => [key, text && String(text).split('?')[0]]);
}

import { URL } from 'node:url';
import { GridError, registeredTypeNamed, userCodeError } from '@rekindle/core';
import { define, isError } from './classes.js';
import { emptyError, setErrorField } from './error-fields.js';
import { fromColumn } from './rows.js';
import { type Column, KIND_KEY, Kind, type StandIn } from './stand-ins.js';

export interface RestoreOptions {
  /** A type that is not registered here is given in its encoded form, and not refused. */
  readonly allowsUnknownTypes: boolean;
  /** Byte arrays are views of the source, and not copies. */
  readonly sharesBytes: boolean;
}

type ViewClass = new (buffer: ArrayBuffer) => ArrayBufferView;

const VIEW_CLASS = /^(DataView|(Big)?(Int|Uint|Float)\d+(Clamped)?Array)$/;

/** Undoes what a `Flattener` did, in place and in the same order. */
export class Restorer {
  readonly #source: Buffer;
  readonly #options: RestoreOptions;
  readonly #objects: unknown[] = [];
  #nextAttachment: number;

  constructor(source: Buffer, firstAttachment: number, options: RestoreOptions) {
    this.#source = source;
    this.#nextAttachment = firstAttachment;
    this.#options = options;
  }

  restore(tree: unknown): unknown {
    if (typeof tree !== 'object' || tree === null) return tree;
    if (KIND_KEY in tree) return this.#standIn(tree as StandIn);
    this.#objects.push(tree);
    if (Array.isArray(tree)) {
      for (let at = 0; at < tree.length; at++) if (typeof tree[at] === 'object') tree[at] = this.restore(tree[at]);
    } else {
      const record = tree as Record<string, unknown>;
      for (const key of Object.keys(record))
        if (typeof record[key] === 'object') record[key] = this.restore(record[key]);
    }
    return tree;
  }

  #standIn({ [KIND_KEY]: kind, data }: StandIn): unknown {
    const list = data as unknown[];
    switch (kind) {
      case Kind.reference:
        return this.#objects[data as number];
      case Kind.negativeZero:
        return -0;
      case Kind.latin1:
        return this.#text('latin1', data as number);
      case Kind.utf8:
        return this.#text('utf8', data as number);
      case Kind.utf16:
        return this.#text('utf16le', data as number);
      case Kind.binary:
        return this.#numbered(this.#binary(list[0] as string, this.#attachment(list[1] as number)));
      case Kind.object:
        return this.#filled({}, data, setField);
      case Kind.map:
        return this.#filled(new Map(), data, (map, key, value) => map.set(key, value));
      case Kind.array:
        return this.#filled(new Array(list[0] as number), list.slice(1), setField);
      case Kind.error:
        return this.#filled(emptyError(this.restore(list[0])), list.slice(1), setErrorField);
      case Kind.set: {
        const set = this.#numbered(new Set());
        for (const item of this.#contents(data)) set.add(item);
        return set;
      }
      case Kind.date:
        return this.#numbered(new Date(data as number));
      case Kind.regExp:
        return this.#numbered(new RegExp(this.restore(list[0]) as string, list[1] as string));
      case Kind.boxed:
        return this.#numbered(Object(this.restore(data)));
      case Kind.url:
        return this.#numbered(new URL(data as string));
      case Kind.registered:
        return this.#registered(list);
      case Kind.column:
        return fromColumn(data as Column, (tree) => this.restore(tree));
      default:
        throw new RangeError(`An encoded value holds a stand-in of the unknown kind ${kind}.`);
    }
  }

  #numbered<TObject>(object: TObject): TObject {
    this.#objects.push(object);
    return object;
  }

  #filled<TObject>(
    object: TObject,
    data: unknown,
    set: (object: TObject, key: string, value: unknown) => void,
  ): TObject {
    this.#objects.push(object);
    const entries = this.#contents(data);
    for (let at = 0; at < entries.length; at += 2) set(object, entries[at] as string, entries[at + 1]);
    return object;
  }

  /** What a container holds, from a list of trees or a column. */
  #contents(data: unknown): unknown[] {
    return Array.isArray(data) ? data.map((tree) => this.restore(tree)) : (this.restore(data) as unknown[]);
  }

  /** Steps over the next attachment, and gives its start. */
  #skip(length: number): number {
    const start = this.#nextAttachment;
    this.#nextAttachment += length;
    if (!(this.#nextAttachment <= this.#source.length)) throw new RangeError('An encoded value is cut short.');
    return start;
  }

  #text(encoding: BufferEncoding, length: number): string {
    return this.#source.toString(encoding, this.#skip(length), this.#nextAttachment);
  }

  #attachment(length: number): Buffer {
    return this.#source.subarray(this.#skip(length), this.#nextAttachment);
  }

  #binary(name: string, bytes: Buffer): unknown {
    if (this.#options.sharesBytes && name === 'Buffer') return bytes;
    // Users expect an array that owns its `buffer`.
    const { buffer } = new Uint8Array(bytes);
    if (name === 'ArrayBuffer') return buffer;
    if (name === 'Buffer') return Buffer.from(buffer);
    const View: ViewClass | undefined = VIEW_CLASS.test(name) ? Reflect.get(globalThis, name) : undefined;
    if (View) return new View(buffer);
    throw new GridError('UNKNOWN_TYPE', `Received a ${name}, which Node ${process.version} lacks. Upgrade Node here.`);
  }

  #registered([typeName, tree, ...errorTexts]: unknown[]): unknown {
    const number = this.#objects.push(undefined) - 1;
    const encoded = this.restore(tree);
    const [name, message, stack] = errorTexts.map((text) => this.restore(text));
    const type = registeredTypeNamed(typeName as string);
    if (!type && !this.#options.allowsUnknownTypes) throw unknownType(typeName as string);
    let instance: unknown;
    try {
      instance = type ? type.decode(encoded) : stack === undefined ? encoded : emptyError(name);
    } catch (error) {
      throw userCodeError(`decode() of the type "${typeName}"`, error);
    }
    if (stack !== undefined && isError(instance)) {
      for (const [key, text] of Object.entries({ name, message, stack })) setErrorField(instance, key, text);
    }
    this.#objects[number] = instance;
    return instance;
  }
}

function setField(object: object, key: string, value: unknown): void {
  if (key in object) define(object, key, value);
  else (object as Record<string, unknown>)[key] = value;
}

function unknownType(name: string): GridError {
  return new GridError(
    'UNKNOWN_TYPE',
    `Received an instance of the type "${name}", which this process has not registered. ` +
      'Call registerType for it at the top level of the task module, and import that module here.',
  );
}

import { types } from 'node:util';
import { messageOf, type RegisteredType, registeredTypeOf } from '@rekindle/core';
import { builtInClassOf, hasBehaviour, holdsOnlyData, isDense, isError } from './classes.js';
import { type ColumnWalk, FEWEST_IN_COLUMN, toColumn } from './columns.js';
import { fieldsOf } from './error-fields.js';
import { listOf } from './fields.js';
import { FEWEST_AS_BYTES } from './numbers.js';
import { Refusal } from './refusal.js';
import { KIND_KEY, Kind, LONGEST_PACKED_TEXT, type StandIn, survivesPacking } from './stand-ins.js';
import { type AttachedText, areOrdinary, attachedText } from './texts.js';

export const MAX_NESTING = 500;
/** msgpackr remembers each list of keys as a shape, which is wasted on a dictionary. */
const MOST_RECORD_KEYS = 128;
/** Up to this many values, JSON text is quicker to make, pass on and read than bytes. Most job arguments have fewer. */
const MOST_JSON_VALUES = 16;

const TEXT_KINDS = { latin1: Kind.latin1, utf8: Kind.utf8, utf16le: Kind.utf16 } as const;

type Attachment = Uint8Array | AttachedText;
type Fields = Record<string, unknown>;

/**
 * Turns one value into a tree that MessagePack carries exactly, or throws a `Refusal`. Plain data is its own
 * tree: only the containers on the way to a stand-in are copied.
 *
 * With `makesColumns` it is quicker, but it also refuses an object that occurs twice, unless within one column, and its
 * paths are incomplete.
 */
export class Flattener implements ColumnWalk {
  hasStandIns = false;
  readonly attachments: Attachment[] = [];
  attachedBytes = 0;
  /** With `attachedBytes`, a lower bound on the size, which is enough to refuse a huge value without copying it. */
  packedCharacters = 0;
  #jsonValuesLeft = MOST_JSON_VALUES;
  #root: object | undefined;
  /** With columns, the objects below the root. A flat value needs no set. */
  #seen: Set<unknown> | undefined;
  /** Without columns, the number of each object. */
  readonly #numbers: Map<object, number> | undefined;
  /** The registered instances whose encoded forms are being flattened. */
  #encoding: Set<object> | undefined;

  constructor(makesColumns: boolean) {
    this.#numbers = makesColumns ? undefined : new Map();
  }

  /** Whether the tree is tiny, and JSON gives it back exactly. */
  get isTinyJson(): boolean {
    return this.#jsonValuesLeft >= 0 && !this.hasStandIns;
  }

  flatten(value: unknown, depth: number): unknown {
    if (this.#jsonValuesLeft >= 0) this.#jsonValuesLeft = survivesJson(value) ? this.#jsonValuesLeft - 1 : -1;
    if (typeof value === 'string') return this.text(value);
    if (typeof value === 'number') return Object.is(value, -0) ? this.#standIn(Kind.negativeZero, 0) : value;
    if (typeof value === 'object') return value === null ? value : this.#object(value, depth + 1);
    if (typeof value === 'function' || typeof value === 'symbol') throw new Refusal(`it is a ${typeof value}`);
    return value;
  }

  enterAll(objects: readonly unknown[], depth: number): number {
    checkDepth(depth);
    this.#seen ??= new Set<unknown>().add(this.#root);
    const seen = this.#seen;
    const before = seen.size;
    for (let at = 0; at < objects.length; at++) seen.add(objects[at]);
    return seen.size - before;
  }

  #enter(object: object, depth: number): void {
    checkDepth(depth);
    if (this.#numbers) this.#numbers.set(object, this.#numbers.size);
    else if (!this.#root) this.#root = object;
    else if (this.enterAll([object], depth) === 0) throw new Refusal('it occurs twice');
  }

  /** A column of a container's `count` items, if they are enough for one. */
  #column(count: number, items: () => readonly unknown[], depth: number): StandIn | undefined {
    if (this.#numbers || count < MOST_JSON_VALUES) return undefined;
    return this.#standIn(Kind.column, toColumn(items(), depth, this));
  }

  #standIn(kind: Kind, data: unknown): StandIn {
    this.hasStandIns = true;
    return { [KIND_KEY]: kind, data };
  }

  text(text: string, longestPacked = LONGEST_PACKED_TEXT): unknown {
    if (text.length <= longestPacked && survivesPacking(text)) {
      this.packedCharacters += text.length;
      return text;
    }
    const attached = attachedText(text);
    return this.#standIn(TEXT_KINDS[attached.encoding], this.#attach(attached));
  }

  #attach(attachment: Attachment): number {
    this.attachments.push(attachment);
    this.attachedBytes += attachment.length;
    return attachment.length;
  }

  #object(value: object, depth: number): unknown {
    const number = this.#numbers?.get(value);
    if (number !== undefined) {
      if (this.#encoding?.has(value))
        throw new Refusal('it is part of its own encoded form', 'Leave it out in encode().');
      return this.#standIn(Kind.reference, number);
    }
    this.#enter(value, depth);
    // An executor wraps `process.env` in a Proxy of its own.
    if (types.isProxy(value) && value !== process.env) throw new Refusal('it is a Proxy');
    const prototype = Object.getPrototypeOf(value);
    // msgpackr goes by `constructor`, which an own property can hide.
    if (prototype === Object.prototype && value.constructor === Object) return this.#record(value as Fields, depth);
    if (prototype === Array.prototype && Array.isArray(value)) return this.#array(value, depth);
    return this.#instance(value, depth);
  }

  #record(record: Fields, depth: number): unknown {
    const keys = Object.keys(record);
    if (keys.length > MOST_RECORD_KEYS || !areOrdinary(keys, depth)) return this.#dictionary(record, keys, depth);
    let tree = record;
    let at = 0;
    try {
      // V8 reads properties fastest in this kind of loop. Own keys come first, in the same order.
      for (const key in record) {
        if (at === keys.length) break;
        const item = record[key];
        const flat = this.flatten(item, depth);
        at++;
        if (typeof flat !== 'object' || flat === item) continue;
        if (tree === record) tree = { ...record };
        tree[key] = flat;
      }
    } catch (thrown) {
      throw Refusal.from(thrown).underKey(keys[at] as string);
    }
    return tree;
  }

  #array(array: unknown[], depth: number): unknown {
    if (!isDense(array)) return this.#standIn(Kind.array, this.#entries(array, depth, [array.length]));
    const first = typeof array[0];
    const fewest = first === 'object' ? FEWEST_IN_COLUMN : first === 'number' ? FEWEST_AS_BYTES : MOST_JSON_VALUES;
    if (!this.#numbers && array.length >= fewest) return this.#standIn(Kind.column, toColumn(array, depth, this));
    let tree = array;
    let at = 0;
    try {
      for (; at < array.length; at++) {
        const item = array[at];
        const flat = this.flatten(item, depth);
        if (typeof flat !== 'object' || flat === item) continue;
        if (tree === array) tree = array.slice();
        tree[at] = flat;
      }
    } catch (thrown) {
      throw Refusal.from(thrown).underKey(at);
    }
    return tree;
  }

  /** Adds the object's keys and values to `list`, in turn. */
  #entries(object: object, depth: number, list: unknown[]): unknown[] {
    for (const key of Object.keys(object)) {
      try {
        list.push(this.text(key), this.flatten((object as Fields)[key], depth));
      } catch (thrown) {
        throw Refusal.from(thrown).underKey(key);
      }
    }
    return list;
  }

  /** For an object whose keys are data, or would not survive as keys. */
  #dictionary(record: Fields, keys: readonly string[], depth: number): StandIn {
    const inTurn = () => {
      const list = listOf(0);
      for (const key of keys) list.push(key, record[key]);
      return list;
    };
    return this.#standIn(Kind.object, this.#column(keys.length, inTurn, depth) ?? this.#entries(record, depth, []));
  }

  #instance(value: object, depth: number): unknown {
    if (holdsOnlyData(value)) {
      const fields: Fields = { ...value };
      const hidesConstructor = fields.constructor !== Object;
      return hidesConstructor ? this.#dictionary(fields, Object.keys(fields), depth) : this.#record(fields, depth);
    }
    const type = registeredTypeOf(value);
    if (type) return this.#registered(type, value, depth);
    const builtIn = builtInClassOf(value);
    if (builtIn === undefined && isError(value)) {
      return this.#standIn(Kind.error, this.#entries(fieldsOf(value), depth, [this.text(String(value.name))]));
    }
    if (hasBehaviour(value, builtIn)) throw Refusal.ofClass(value, 'whose methods and accessors would be lost');
    if (builtIn === undefined) throw Refusal.ofClass(value, 'whose contents are hidden');
    return this.#builtIn(builtIn, value, depth);
  }

  #builtIn(name: string, value: object, depth: number): unknown {
    if (ArrayBuffer.isView(value)) return this.#binary(name, value.buffer, value.byteOffset, value.byteLength);
    switch (name) {
      case 'Date':
        return this.#standIn(Kind.date, (value as Date).getTime());
      case 'Map':
        return this.#standIn(Kind.map, this.#mapEntries(value as Map<unknown, unknown>, depth));
      case 'Set':
        return this.#standIn(Kind.set, this.#setItems(value as Set<unknown>, depth));
      case 'Array':
        return this.#array(Object.assign(new Array((value as unknown[]).length), value), depth);
      case 'ArrayBuffer':
        return this.#binary(name, value as ArrayBuffer, 0, (value as ArrayBuffer).byteLength);
      case 'RegExp':
        return this.#standIn(Kind.regExp, [this.text((value as RegExp).source), (value as RegExp).flags]);
      case 'URL':
        return this.#standIn(Kind.url, (value as URL).href);
      default:
        return this.#standIn(Kind.boxed, this.flatten(value.valueOf(), depth));
    }
  }

  #binary(name: string, buffer: ArrayBufferLike, offset: number, length: number): StandIn {
    return this.#standIn(Kind.binary, [name, this.#attach(new Uint8Array(buffer, offset, length))]);
  }

  #mapEntries(map: Map<unknown, unknown>, depth: number): unknown {
    const inTurn = () => {
      const list = listOf(0);
      for (const [key, item] of map) list.push(key, item);
      return list;
    };
    const column = this.#column(map.size, inTurn, depth);
    if (column) return column;
    const list: unknown[] = [];
    for (const [key, item] of map) {
      try {
        list.push(this.flatten(key, depth));
        list.push(this.flatten(item, depth));
      } catch (thrown) {
        const position = Math.floor(list.length / 2);
        const toItem = typeof key === 'string' ? `.get(${JSON.stringify(key)})` : `.values()[${position}]`;
        throw Refusal.from(thrown).under(list.length % 2 === 0 ? `.keys()[${position}]` : toItem);
      }
    }
    return list;
  }

  #setItems(set: Set<unknown>, depth: number): unknown {
    const column = this.#column(set.size, () => [...set], depth);
    if (column) return column;
    const list: unknown[] = [];
    try {
      for (const item of set) list.push(this.flatten(item, depth));
    } catch (thrown) {
      throw Refusal.from(thrown).under(`.keys()[${list.length}]`);
    }
    return list;
  }

  #registered(type: RegisteredType, instance: object, depth: number): StandIn {
    let encoded: unknown;
    try {
      encoded = type.encode(instance);
    } catch (cause) {
      throw new Refusal(`encode() of the type "${type.name}" threw: ${messageOf(cause)}`, 'Correct encode().', cause);
    }
    this.#encoding ??= new Set();
    this.#encoding.add(instance);
    try {
      const data = [type.name, this.flatten(encoded, depth)];
      if (isError(instance)) {
        for (const text of [instance.name, instance.message, instance.stack]) data.push(this.text(String(text)));
      }
      return this.#standIn(Kind.registered, data);
    } catch (thrown) {
      throw Refusal.from(thrown).under(`<encoded as ${type.name}>`);
    } finally {
      this.#encoding.delete(instance);
    }
  }
}

function checkDepth(depth: number): void {
  if (depth > MAX_NESTING) throw new Refusal(`it is nested more than ${MAX_NESTING} deep`);
}

function survivesJson(value: unknown): boolean {
  if (typeof value === 'object') return value === null || !('toJSON' in value);
  return typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);
}

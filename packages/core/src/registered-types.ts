import { invalidOption, setting, settingsCheck } from './settings.js';

/** How instances of one class are sent and stored. */
export interface TypeCodec<TInstance, TEncoded> {
  /** Sent and stored with each instance, so it must stay the same from one release to the next. */
  readonly name: string;
  /** Gives anything that can be sent, which may hold other registered types. */
  encode(instance: TInstance): TEncoded;
  decode(encoded: TEncoded): TInstance;
}

export type RegisteredType = TypeCodec<unknown, unknown>;

interface Registry {
  readonly byName: Map<string, RegisteredType & { readonly className: string }>;
  readonly byPrototype: WeakMap<object, RegisteredType>;
  allowsUnknown: boolean;
}

// On the global object, so that every copy of this package in a process sees the same types.
const REGISTRY = Symbol.for('rekindle.types');
const holder = globalThis as { [REGISTRY]?: Registry };
holder[REGISTRY] ??= { byName: new Map(), byPrototype: new WeakMap(), allowsUnknown: false };
const registry = holder[REGISTRY];

const checkCodec = settingsCheck({ name: setting.text(), encode: setting.callback, decode: setting.callback });

/**
 * Lets instances of a class cross the wire and the store as themselves. Call it at the top level of the task module.
 * A subclass needs a registration of its own.
 */
export function registerType<TInstance extends object, TEncoded>(
  Class: (abstract new (...args: never[]) => TInstance) | { readonly prototype: TInstance; readonly name: string },
  codec: TypeCodec<NoInfer<TInstance>, TEncoded>,
): void {
  const prototype: unknown = typeof Class === 'function' ? Class.prototype : undefined;
  if (!prototype || prototype === Object.prototype || prototype === Array.prototype) {
    throw invalidOption('registerType takes a class first, other than Object and Array. Pass the class itself.');
  }
  checkCodec('registerType', codec);
  const missing = (['name', 'encode', 'decode'] as const).find((key) => codec[key] === undefined);
  if (missing) throw invalidOption(`registerType(${Class.name}) has no ${missing}. Pass { name, encode, decode }.`);
  const holderOfName = registry.byName.get(codec.name)?.className ?? Class.name;
  // Test runners evaluate a module more than once, which gives a new class of the same name.
  if (holderOfName !== Class.name) {
    throw invalidOption(
      `The type name "${codec.name}" is taken by the class ${holderOfName}. Register ${Class.name} under another.`,
    );
  }
  const type = { ...(codec as RegisteredType), className: Class.name };
  registry.byName.set(type.name, type);
  registry.byPrototype.set(prototype, type);
}

export function registeredTypeOf(value: object): RegisteredType | undefined {
  return registry.byPrototype.get(Object.getPrototypeOf(value));
}

export function registeredTypeNamed(name: string): RegisteredType | undefined {
  return registry.byName.get(name);
}

/** What `encode` gives for an instance of a registered type. Any other value is returned as it is. */
export function encodedForm(value: unknown): unknown {
  const type = typeof value === 'object' && value !== null ? registeredTypeOf(value) : undefined;
  return type ? encodedForm(type.encode(value)) : value;
}

/**
 * For a tool that only shows data and runs no tasks. From now on, a type that this process has not registered
 * arrives in its encoded form, and is not refused with `UNKNOWN_TYPE`.
 */
export function allowUnknownTypes(): void {
  registry.allowsUnknown = true;
}

export function allowsUnknownTypes(): boolean {
  return registry.allowsUnknown;
}

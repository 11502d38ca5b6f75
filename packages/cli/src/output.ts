import { encodedForm } from 'rekindle';
import { CommandError } from './exit.js';
import { inertLines } from './text.js';

const write = process.stdout.write.bind(process.stdout);

// `print` hears of a failed write through its callback.
process.stdout.on('error', () => {});

/** From here on only `print` reaches stdout, whatever a user's module logs. */
export function reserveStdout(): void {
  process.stdout.write = process.stderr.write.bind(process.stderr);
}

/** Resolves once the reader has taken all of it, or has closed the pipe as `head` does. */
export async function print(text: string): Promise<void> {
  const error = await new Promise<NodeJS.ErrnoException | null | undefined>((resolve) => write(`${text}\n`, resolve));
  if (error && error.code !== 'EPIPE') throw new CommandError(`Cannot write the output: ${error.message}.`);
}

function base64({ buffer, byteOffset, byteLength }: ArrayBufferView): string {
  return Buffer.from(buffer, byteOffset, byteLength).toString('base64');
}

function afterToJson(value: unknown): unknown {
  const { toJSON } = Object(value);
  return typeof toJSON === 'function' ? toJSON.call(value) : value;
}

function jsonForm(this: Record<string, unknown>, key: string, value: unknown): unknown {
  // `value` has been through `toJSON`, which hides a Buffer or a registered type.
  const original = this[key];
  const encoded = encodedForm(original);
  if (!Object.is(encoded, original)) return jsonForm.call({ encoded }, 'encoded', afterToJson(encoded));
  if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null) return value ?? null;
  if (Buffer.isBuffer(original) || original instanceof DataView) return base64(original);
  if (value instanceof ArrayBuffer) return base64(new DataView(value));
  if (value instanceof Map || value instanceof Set || ArrayBuffer.isView(value))
    return [...(value as Iterable<unknown>)];
  if (value instanceof RegExp) return String(value);
  if (!(value instanceof Error)) return value;
  const { name, message, cause } = value;
  return { ...value, name, message, ...(cause !== undefined && { cause }) };
}

/** JSON for any value that a task can give, with no part dropped. */
export function toJson(value: unknown, indent?: number): string {
  try {
    return inertLines(JSON.stringify(value, jsonForm, indent) ?? 'null');
  } catch (error) {
    const [reason] = String((error as Error).message).split('\n');
    throw new CommandError(`The output has no JSON form (${reason}). Have reduce() return plainer or less data.`);
  }
}

/** Indented for a person, on one line for a pipe. */
export function printJson(value: unknown): Promise<void> {
  return print(toJson(value, process.stdout.isTTY ? 2 : undefined));
}

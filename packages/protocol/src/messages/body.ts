import { deserialize, serialize } from 'node:v8';
import * as v from 'valibot';
import { MalformedMessage } from '../frames.js';

export function encodeBody(body: unknown): Uint8Array {
  return serialize(body);
}

/** Throws `MalformedMessage`, whose text never repeats the message's contents. */
export function decodeBody<TSchema extends v.GenericSchema>(
  schema: TSchema,
  bytes: Uint8Array,
): v.InferOutput<TSchema> {
  let body: unknown;
  try {
    body = deserialize(bytes);
  } catch {
    throw new MalformedMessage('its body cannot be decoded');
  }
  const result = v.safeParse(schema, body, { abortEarly: true });
  if (result.success) return result.output;
  throw new MalformedMessage(`its body has the wrong shape at "${v.getDotPath(result.issues[0]) ?? ''}"`);
}

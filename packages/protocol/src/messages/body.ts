import * as v from 'valibot';
import { MalformedMessage } from '../frames.js';
import { packBriefly, packrKnowing } from '../packing.js';
import { BULK_BYTES, packWithBulk, unpackWithBulk } from './bulk.js';
import { COMMON_SHAPES } from './link-messages.js';
import { HEARTBEAT_SHAPES } from './notices.js';

/** Users' values are sealed before they get here, so MessagePack only has to carry our own plain fields. */
const codec = packrKnowing([...COMMON_SHAPES, ...HEARTBEAT_SHAPES]);

export function encodeBody(body: unknown): Uint8Array {
  return Buffer.from(packBriefly(codec, body));
}

/** For a body whose payloads take `payloadBytes`. Joined, the parts are what `decodeBody` reads. */
export function encodeParts(body: object, payloadBytes: number): Uint8Array[] {
  return payloadBytes < BULK_BYTES ? [encodeBody(body)] : packWithBulk(codec, body);
}

/** Throws `MalformedMessage`, whose text never repeats the message's contents. */
export function decodeBody<TSchema extends v.GenericSchema>(
  schema: TSchema,
  bytes: Uint8Array,
): v.InferOutput<TSchema> {
  let body: unknown;
  try {
    body = unpackWithBulk(codec, bytes);
  } catch {
    throw new MalformedMessage('its body cannot be decoded');
  }
  const result = v.safeParse(schema, body, { abortEarly: true });
  if (result.success) return result.output;
  throw new MalformedMessage(`its body has the wrong shape at "${v.getDotPath(result.issues[0]) ?? ''}"`);
}

import { Packr } from 'msgpackr';
import * as v from 'valibot';
import { MalformedMessage } from '../frames.js';
import { COMMON_SHAPES } from './link-messages.js';

/** Users' values are sealed before they get here, so MessagePack only has to carry our own plain fields. */
function newCodec(): Packr {
  return new Packr({ structures: COMMON_SHAPES.map((keys) => [...keys]), maxSharedStructures: COMMON_SHAPES.length });
}

const encoder = newCodec();
let decoder = newCodec();

export function encodeBody(body: unknown): Uint8Array {
  return encoder.pack(body);
}

/** Throws `MalformedMessage`, whose text never repeats the message's contents. */
export function decodeBody<TSchema extends v.GenericSchema>(
  schema: TSchema,
  bytes: Uint8Array,
): v.InferOutput<TSchema> {
  let body: unknown;
  try {
    body = decoder.unpack(bytes);
  } catch {
    // It may have been left with shapes that the message defined.
    decoder = newCodec();
    throw new MalformedMessage('its body cannot be decoded');
  }
  const result = v.safeParse(schema, body, { abortEarly: true });
  if (result.success) return result.output;
  throw new MalformedMessage(`its body has the wrong shape at "${v.getDotPath(result.issues[0]) ?? ''}"`);
}

import { decodeBody, decodeFrame } from '@rekindle/protocol';
import * as v from 'valibot';
import type { ProxiedMessage } from '../support/proxy.js';

const batch = v.array(v.object({ type: v.string() }));

/** Whether this passes between an origin and a node and holds a message of that type. For bodies of one chunk. */
export function carries({ subject, payload }: ProxiedMessage, type: 'jobs' | 'done' | 'cancel'): boolean {
  if (!subject.includes('.peer.') || payload.length === 0) return false;
  const { kind, chunk } = decodeFrame(payload);
  if (!kind.endsWith('data') || chunk.bytes.length < chunk.total) return false;
  return decodeBody(batch, chunk.bytes).some((message) => message.type === type);
}

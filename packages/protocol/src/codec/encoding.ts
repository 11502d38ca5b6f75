import { GridError } from '@rekindle/core';
import { Flattener } from './flatten.js';
import { Refusal } from './refusal.js';
import { type RestoreOptions, Restorer } from './restore.js';
import { HEADER_BYTES, PLAIN, packTree, unpackTree, WITH_STAND_INS } from './stand-ins.js';

interface Flat {
  readonly tree: unknown;
  readonly flattener: Flattener;
}

/** `root` names the value in a refusal's property path. */
export function encode(value: unknown, root: string, maxBytes = Number.POSITIVE_INFINITY): Uint8Array {
  return pack(flatten(value, root), root, maxBytes);
}

/** The same, except that a tiny value may be given as JSON text. */
export function encodeOrStringify(value: unknown, root: string, maxBytes: number): Uint8Array | string {
  const flat = flatten(value, root);
  return flat.flattener.isTinyJson ? JSON.stringify(flat.tree) : pack(flat, root, maxBytes);
}

/** What cannot go in columns is walked again without them. That walk keeps shared objects, and explains a refusal. */
function flatten(value: unknown, root: string, makesColumns = true): Flat {
  const flattener = new Flattener(makesColumns);
  try {
    return { tree: flattener.flatten(value, 0), flattener };
  } catch (thrown) {
    if (makesColumns) return flatten(value, root, false);
    throw Refusal.from(thrown).toError(root);
  }
}

function pack({ tree, flattener }: Flat, root: string, maxBytes: number): Uint8Array {
  const { hasStandIns, attachments, attachedBytes, packedCharacters } = flattener;
  checkSize(attachedBytes + packedCharacters, maxBytes, root);
  const packed = packTree(tree);
  const treeStart = hasStandIns ? HEADER_BYTES : 1;
  let end = treeStart + packed.length;
  checkSize(end + attachedBytes, maxBytes, root);

  const bytes = Buffer.allocUnsafe(end + attachedBytes);
  bytes[0] = hasStandIns ? WITH_STAND_INS : PLAIN;
  if (hasStandIns) bytes.writeUInt32BE(packed.length, 1);
  bytes.set(packed, treeStart);
  for (const attachment of attachments) {
    if ('text' in attachment) end += bytes.write(attachment.text, end, attachment.encoding);
    else {
      bytes.set(attachment, end);
      end += attachment.length;
    }
  }
  return bytes;
}

export function decode(bytes: Uint8Array, options: RestoreOptions): unknown {
  if (bytes[0] === PLAIN) return unpackTree(Buffer.from(bytes.buffer, bytes.byteOffset + 1, bytes.length - 1));
  if (bytes[0] !== WITH_STAND_INS) throw new RangeError(`An encoded value starts with the unknown byte ${bytes[0]}.`);
  const source = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const treeEnd = HEADER_BYTES + source.readUInt32BE(1);
  return new Restorer(source, treeEnd, options).restore(unpackTree(source.subarray(HEADER_BYTES, treeEnd)));
}

function checkSize(bytes: number, maxBytes: number, root: string): void {
  if (bytes <= maxBytes) return;
  throw new GridError(
    'PAYLOAD_TOO_LARGE',
    `Cannot send ${root}: it takes ${bytes} bytes, and the limit is ${maxBytes} (${maxBytes / 2 ** 20} MiB). ` +
      'Split it into smaller jobs, or store it elsewhere and send its address.',
    { sending: root },
  );
}

import { KIND_KEY, survivesPacking } from './stand-ins.js';

/** Text that follows the tree, and how many bytes it takes there. */
export interface AttachedText {
  readonly text: string;
  readonly encoding: 'latin1' | 'utf8' | 'utf16le';
  readonly length: number;
}

const BEYOND_LATIN_1 = /[\u0100-\uffff]/;

export function attachedText(text: string): AttachedText {
  // Node only has to copy Latin-1. Text that V8 holds in that form passes this test without being read.
  if (!BEYOND_LATIN_1.test(text)) return { text, encoding: 'latin1', length: text.length };
  // `RegExp.input` would keep the text alive.
  BEYOND_LATIN_1.test('\u0100');
  const length = Buffer.byteLength(text);
  // UTF-16 is many times quicker to write and read than UTF-8 that is far from ASCII, and is then not much larger.
  const isUtf16 = length >= 1.25 * text.length || !text.isWellFormed();
  return isUtf16 ? { text, encoding: 'utf16le', length: 2 * text.length } : { text, encoding: 'utf8', length };
}

/** msgpackr renames the first of these keys, and takes the second for the object's own method. */
function isOrdinaryKey(key: string): boolean {
  return key !== '__proto__' && key !== 'hasOwnProperty' && key !== KIND_KEY && survivesPacking(key);
}

/** Objects of one shape tend to follow each other, so the last keys that passed at each depth are not checked again. */
const ordinaryKeysByDepth: (readonly string[])[] = [];

/** Whether msgpackr gives back an object with these keys. */
export function areOrdinary(keys: readonly string[], depth: number): boolean {
  const known = ordinaryKeysByDepth[depth];
  for (let at = 0; at < keys.length; at++) {
    if (keys[at] !== known?.[at] && !isOrdinaryKey(keys[at] as string)) return false;
  }
  ordinaryKeysByDepth[depth] = keys;
  return true;
}

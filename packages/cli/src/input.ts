import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { UsageError } from './exit.js';

export interface InputFlags {
  readonly input?: string;
  readonly inputFile?: string;
}

const EXCERPT = 30;
const QUOTING = 'Names and text need double quotes, as in \'{"folder": "docs"}\' or \'"docs"\'.';
const LOOKALIKES: readonly [RegExp, string][] = [
  [/^(NaN|-?Infinity|undefined|None)\b/, 'JSON has no such value. Use null, or put it in quotes.'],
  [/^(True|False)\b/, 'Write true and false in small letters.'],
  [/^```/, 'Remove the Markdown fence.'],
];
const FIXES: Readonly<Record<string, string>> = {
  InvalidSymbol: QUOTING,
  PropertyNameExpected: QUOTING,
  InvalidEscapeCharacter: 'Write a backslash as two, as in "C:\\\\data".',
  EndOfFileExpected: 'Give one value; put several in an array.',
};

/** Refuses what a double would silently turn into another whole number, or into Infinity. */
function survivesAsNumber(literal: string): boolean {
  const [, digits] = /^(-?\d+)(?:\.0+)?$/.exec(literal) ?? [];
  const value = Number(literal);
  return Number.isFinite(value) && (digits === undefined || BigInt(digits) === BigInt(value));
}

/** Reads JSON that may have comments and trailing commas. */
export function parseJson(text: string, source: string): unknown {
  function refuse(offset: number, problem: string): never {
    const lines = text.slice(0, offset).split(/\r\n?|\n/);
    const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
    throw new UsageError(`Cannot read the JSON in ${source}, at ${place}: ${problem}`);
  }

  function read({ type, value, offset, length, children = [] }: Node): unknown {
    if (type === 'array') return children.map(read);
    if (type === 'object') return readObject(children);
    const literal = text.slice(offset, offset + length);
    if (type !== 'number' || survivesAsNumber(literal)) return value;
    return refuse(
      offset,
      `${literal} would become ${value}. Put it in quotes, and convert it with BigInt() in the task.`,
    );
  }

  function readObject(properties: Node[]): object {
    const entries = new Map<string, unknown>();
    for (const { children } of properties) {
      const [key, value] = children as [Node, Node];
      if (entries.has(key.value)) refuse(key.offset, `"${key.value}" is given twice. Remove one.`);
      entries.set(key.value, read(value));
    }
    return Object.fromEntries(entries);
  }

  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) {
    const code = printParseErrorCode(first.error);
    const words = code.replace(/\B[A-Z]/g, ' $&').toLowerCase();
    const [found = ''] = text.slice(first.offset, first.offset + EXCERPT).split(/[\r\n]/);
    const fix = LOOKALIKES.find(([pattern]) => pattern.test(found))?.[1] ?? FIXES[code] ?? 'Correct it there.';
    refuse(first.offset, `${words} ${found ? `near ${found}` : 'at the end'}. ${fix}`);
  }
  if (!tree) throw new UsageError(`There is no JSON value in ${source}. Give one, or leave the input out.`);
  return read(tree);
}

async function decode(bytes: Uint8Array, source: string): Promise<string> {
  const { getBOMEncoding } = await import('@exodus/bytes/encoding-lite.js');
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new UsageError(`The text in ${source} is neither UTF-8 nor UTF-16. Save it as UTF-8.`);
  }
}

/** The task's input: `undefined` if none was given. */
export async function readInput({ input, inputFile }: InputFlags): Promise<unknown> {
  const file = inputFile ?? (input === '-' ? input : input?.match(/^@(.+)/s)?.[1]);
  if (file === undefined) return input === undefined ? undefined : parseJson(input, '--input');
  const source = file === '-' ? 'standard input' : file;
  const bytes = await (file === '-' ? buffer(process.stdin) : readFile(file)).catch((error: Error) => {
    throw new UsageError(`Cannot read the input from ${source} (${error.message}). Give the path of a JSON file.`);
  });
  return parseJson(await decode(bytes, source), source);
}

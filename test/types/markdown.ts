import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './compiler.js';

const FENCE = /^( *)```(\w*)[^\n]*\n([\s\S]*?)^\1```/gm;

const read = (page: string) => readFileSync(join(ROOT, page), 'utf8');
const proseOf = (page: string) => read(page).replace(FENCE, '');

/** A page's TypeScript blocks as files. A block may name its file in a first-line comment. */
export function examplesIn(page: string): [file: string, code: string][] {
  const text = read(page);
  return [...text.matchAll(FENCE)]
    .filter(([, , language]) => language === 'ts' || language === 'typescript')
    .map(({ 3: code = '', index }) => {
      const line = text.slice(0, index).split('\n').length;
      return [/^\s*\/\/ ([\w./-]+\.[cm]?ts)\b/.exec(code)?.[1] ?? `line-${line}.ts`, code];
    });
}

export function relativeLinksIn(page: string): string[] {
  const prose = proseOf(page).replace(/`[^`\n]*`/g, '');
  return [...prose.matchAll(/\]\(([^)\s]+)/g)].map(([, link]) => link!).filter((link) => !/^\w+:/.test(link));
}

export function anchorsIn(page: string): string[] {
  return [...proseOf(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading!
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

import { inert } from './text.js';

const ERASE_LINE = '\r\u001b[K';
let status = '';

export const hasStatusLine = process.stderr.isTTY && process.env.TERM !== 'dumb';

/** Redraws the terminal's last line. Empty text removes it. */
export function showStatus(text: string): void {
  if (text !== status) process.stderr.write(ERASE_LINE + text);
  status = text;
}

/** Writes whole lines to stderr, above the status line if there is one. */
export function writeAbove(lines: string): void {
  process.stderr.write(status ? ERASE_LINE + lines + status : lines);
}

/** Tells the person something. Scripts read stdout, so it goes to stderr. */
export function say(line: string): void {
  writeAbove(`${inert(line)}\n`);
}

import { pathToFileURL } from 'node:url';
import { type ErrorReport, messageOf, redactText } from '@rekindle/core';
import { findOwnFolder } from '../loading/own-files.js';

const MOST_FRAMES = 12;
const LONGEST_LINE = 300;
const DEEPEST_CAUSE = 3;
/** A node may have the package somewhere else than this process has. */
const INSTALLED = /\/node_modules\/(rekindle|xstate)\//;

let ownFolder: string | undefined;

function isUsersFrame(line: string): boolean {
  const [, place] = /^\s+at (?:.*? \(|async )?(.*?):\d+:\d+\)?$/.exec(line) ?? [];
  if (place === undefined || place.startsWith('node:')) return false;
  const url = place.startsWith('file:') ? place : pathToFileURL(place).href;
  ownFolder ??= `${pathToFileURL(findOwnFolder() ?? '/node_modules/rekindle').href}/`;
  return !url.startsWith(ownFolder) && !INSTALLED.test(url);
}

/** The frames of an error's stack that are not Node's or Rekindle's own, each as `at name (file:line:column)`. */
export function framesOf(error: unknown): string[] {
  const { stack } = Object(error);
  if (typeof stack !== 'string') return [];
  // A message can be long, and no frame is.
  const lines = stack.split('\n').filter((line) => line.length < 10 * LONGEST_LINE);
  return lines.filter(isUsersFrame).map((line) => redactText(line.trim()));
}

export function errorReportOf(error: unknown, depth = 0): ErrorReport {
  const message = messageOf(error);
  try {
    const { name = 'Error', code, cause } = Object(error);
    return {
      name: String(name).slice(0, LONGEST_LINE),
      code: typeof code === 'string' || typeof code === 'number' ? String(code).slice(0, LONGEST_LINE) : undefined,
      message,
      frames: framesOf(error)
        .slice(0, MOST_FRAMES)
        .map((frame) => frame.slice(0, LONGEST_LINE)),
      cause: cause instanceof Error && depth < DEEPEST_CAUSE ? errorReportOf(cause, depth + 1) : undefined,
    };
  } catch {
    // What a task's own method threw has not been copied, and may have a getter that throws.
    return { name: 'Error', code: undefined, message, frames: [], cause: undefined };
  }
}

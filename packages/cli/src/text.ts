/** Control characters, and the marks that reorder or break a line. */
const ACTIVE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

const spelledOut = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** One line of users' text that a terminal shows and never obeys. Inside a JSON string it keeps its meaning. */
export function inert(text: string): string {
  return text.replace(ACTIVE, spelledOut);
}

/** The same for text that may have several lines. */
export function inertLines(text: string): string {
  return text.split(/\r?\n/).map(inert).join('\n');
}

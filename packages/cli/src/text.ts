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

export function formatCount(count: number): string {
  return Math.round(count).toLocaleString('en-US');
}

export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.floor(ms))}ms`;
  const seconds = Math.floor(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (seconds < 60) return `${seconds}s`;
  if (minutes < 60) return `${minutes}m ${seconds % 60}s`;
  return hours < 24 ? `${hours}h ${minutes % 60}m` : `${Math.floor(hours / 24)}d ${hours % 24}h`;
}

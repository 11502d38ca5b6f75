import * as v from 'valibot';
import { GridError } from './errors.js';

/** Timers overflow past this, and would fire at once. */
export const LONGEST_DELAY = 2 ** 31 - 1;

function rule<TValue>(expected: string, holds: (value: unknown) => boolean): v.GenericSchema<TValue> {
  return v.custom<TValue>(holds, expected);
}

function within(value: unknown, min: number, max: number): boolean {
  return typeof value === 'number' && value >= min && value <= max;
}

/** Rules for settings. Each one's message completes "must be …". */
export const setting = {
  rule,
  count: (min: number, max = Number.POSITIVE_INFINITY) =>
    rule<number>(
      Number.isFinite(max) ? `a whole number from ${min} to ${max}` : `a whole number, ${min} or more`,
      (value) => within(value, min, max) && Math.floor(value as number) === value,
    ),
  number: (min: number, max: number) =>
    rule<number>(`a number from ${min} to ${max}`, (value) => within(value, min, max)),
  milliseconds: (min: number, max = LONGEST_DELAY) =>
    rule<number>(`a time in ms from ${min} to ${max}`, (value) => within(value, min, max)),
  text: (longest = 200) =>
    rule<string>(
      `a string of 1 to ${longest} characters of valid Unicode`,
      (value) => typeof value === 'string' && within(value.length, 1, longest) && value.isWellFormed(),
    ),
  oneOf: <const TChoice extends string>(...choices: TChoice[]) =>
    rule<TChoice>(`one of ${quoted(choices)}`, (value) => choices.includes(value as TChoice)),
  /** An object that has all of these settings, and no others. */
  group: (rules: Record<string, v.GenericSchema>) => v.strictObject(rules, `{ ${Object.keys(rules).join(', ')} }`),
  flag: rule<boolean>('true or false', (value) => typeof value === 'boolean'),
  callback: rule<unknown>('a function', (value) => typeof value === 'function'),
  object: rule<object>('an object', (value) => typeof value === 'object' && value !== null),
  attributes: rule<object>(
    'an object of strings, numbers and booleans',
    (value) =>
      !Array.isArray(value) && v.is(v.record(v.string(), v.union([v.string(), v.number(), v.boolean()])), value),
  ),
};

export function quoted(names: Iterable<string>): string {
  return Array.from(names, (name) => JSON.stringify(name)).join(', ');
}

const SECRETS = new Set(['token', 'password', 'nkey', 'servers']);

/** Makes a function that refuses unknown or out-of-range settings, by name and with what is allowed. */
export function settingsCheck(rules: Record<string, v.GenericSchema>): (owner: string, settings: unknown) => void {
  const schema = v.partial(v.strictObject(rules));
  return (owner, settings) => {
    const issue = v.safeParse(schema, settings, { abortEarly: true }).issues?.[0];
    if (!issue) return;
    const name = v.getDotPath(issue);
    if (name === null) throw invalidOption(`${owner} takes an object of options, not ${issue.received}.`);
    const [option = '', member] = (issue.path ?? []).map(({ key }) => String(key));
    if (member !== undefined && issue.type === 'strict_object') {
      const fault = issue.expected === 'never' ? `has no setting "${member}"` : `lacks ${member}`;
      throw invalidOption(`${owner}: ${option} ${fault}. It must be ${issue.message}.`);
    }
    if (!Object.hasOwn(rules, option)) {
      throw invalidOption(`${owner} has no option "${name}". Its options are ${quoted(Object.keys(rules))}.`);
    }
    const got = SECRETS.has(name) ? '' : `, not ${issue.received}`;
    throw invalidOption(`${owner}: ${name} must be ${issue.message}${got}.`);
  };
}

export function invalidOption(message: string): GridError {
  return new GridError('INVALID_OPTION', message);
}

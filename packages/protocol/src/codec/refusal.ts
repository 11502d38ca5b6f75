import { GridError, messageOf } from '@rekindle/core';

const SHOWN_STEPS = 20;

/** Thrown from inside a value. Each level that it passes adds its step, so a path costs nothing until it is needed. */
export class Refusal {
  readonly #reason: string;
  readonly #fix: string;
  readonly #cause: unknown;
  readonly #steps: string[] = [];

  constructor(reason: string, fix = 'Replace it with plain data.', cause?: unknown) {
    this.#reason = reason;
    this.#fix = fix;
    this.#cause = cause;
  }

  /** What was thrown is a refusal from further in, or comes from a getter. */
  static from(thrown: unknown): Refusal {
    return thrown instanceof Refusal
      ? thrown
      : new Refusal(`reading it threw: ${messageOf(thrown)}`, undefined, thrown);
  }

  static ofClass(value: object, reason: string): Refusal {
    const name = Object.getPrototypeOf(value)?.constructor?.name || 'nameless class';
    if (name === 'Promise') return new Refusal('it is a Promise', 'Await it first.');
    const fix = `Replace it with plain data, or call registerType(${name}, { name, encode, decode }) in the task module.`;
    return new Refusal(`it is an instance of ${name}, ${reason}`, fix);
  }

  under(step: string): this {
    this.#steps.unshift(step);
    return this;
  }

  underKey(key: string | number): this {
    const isName = typeof key === 'string' && /^[A-Za-z_$][\w$]*$/.test(key);
    return this.under(isName ? `.${key}` : `[${JSON.stringify(key)}]`);
  }

  toError(root: string): GridError {
    const path = `${root}${this.#steps.slice(0, SHOWN_STEPS).join('')}${this.#steps.length > SHOWN_STEPS ? '…' : ''}`;
    const message = `Cannot send ${path}: ${this.#reason.replace(/\.$/, '')}. ${this.#fix}`;
    return new GridError('NOT_SENDABLE', message, { sending: root, cause: this.#cause });
  }
}

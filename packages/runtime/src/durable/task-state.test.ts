import { GridTask } from '@rekindle/core';
import { unseal } from '@rekindle/protocol';
import { expect, test } from 'vitest';
import { captureFields } from './task-state.js';

function fieldsOf(instance: any) {
  const sealed = captureFields({ instance, judges: false }, undefined);
  return sealed === undefined ? 'cannot be copied' : unseal(sealed);
}

class Listing extends GridTask {
  client = { query() {} };
  total = 3;

  execute() {}

  reduce(): unknown {
    return this.total;
  }
}

test('only the fields that later methods read are copied', () => {
  expect(fieldsOf(new Listing())).toEqual({ total: 3 });
});

test('a method that passes the task on may read any field', () => {
  class Passing extends Listing {
    override reduce() {
      return String(this);
    }
  }
  expect(fieldsOf(new Passing())).toBe('cannot be copied');
});

test('a private field is out of reach', () => {
  class Hiding extends GridTask {
    #total = 3;

    execute() {}

    reduce() {
      return this.#total;
    }
  }
  expect(fieldsOf(new Hiding())).toBe('cannot be copied');
});

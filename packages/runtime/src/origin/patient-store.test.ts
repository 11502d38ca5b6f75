import { GridError } from '@rekindle/core';
import { expect, test } from 'vitest';
import { patientStore } from './patient-store.js';

const outage = new GridError('STORE_UNAVAILABLE', 'no leader');
const fault = new Error('refused');

test.each([
  ['is repeated through an outage', [outage, outage], 99, 'call wait call wait call: value'],
  ['is not repeated after another error', [outage, fault], 99, 'call wait call: refused'],
  ['is not repeated once its caller has given up', [outage], 1, 'call: no leader'],
  ['is not repeated if its caller gives up during the wait', [outage], 2, 'call wait: no leader'],
])('a call %s', async (_, errors, patience, expected) => {
  const steps: string[] = [];
  let calls = 0;
  async function last() {
    steps.push('call');
    if (errors[calls++]) throw errors[calls - 1];
    return 'value';
  }
  const clock = { setTimeout: (callback: () => void) => steps.push('wait') && callback() };
  const store = patientStore({ store: { last }, clock } as any, () => steps.length >= patience);
  const outcome = await store.last('lasting', 'key').catch(({ message }) => message);
  expect(`${steps.join(' ')}: ${outcome}`).toBe(expected);
});

import { expect, test } from 'vitest';
import { GridTaskDurable, GridTaskName, GridTaskSpis } from './decorators.js';
import { GridTask } from './grid-task.js';
import { defineTask, findTasks } from './task-definition.js';

@GridTaskName('parent')
@GridTaskDurable()
@GridTaskSpis({ failoverSpi: 'never', topologySpi: 'east' })
class Parent extends GridTask {
  execute() {}
}

const PARENT = { name: 'parent', durable: true, spis: { failoverSpi: 'never', topologySpi: 'east' } };

test('a subclass inherits SPIs and durability, but never the name', () => {
  class Child extends Parent {}
  expect(defineTask(Child)).toMatchObject({ ...PARENT, name: 'Child' });
});

test("a subclass's overrides leave the other SPIs, and its parent, as they were", () => {
  @GridTaskDurable(false)
  @GridTaskSpis({ failoverSpi: 'always' })
  class Rebel extends Parent {}
  expect(defineTask(Rebel)).toMatchObject({ durable: false, spis: { failoverSpi: 'always', topologySpi: 'east' } });
  expect(defineTask(Parent)).toMatchObject(PARENT);
});

test('a plain call returns the class, and counts even after the class has been read', () => {
  class Late extends Parent {}
  defineTask(Late);
  expect(GridTaskName('renamed')(Late)).toBe(Late);
  expect(defineTask(Late).name).toBe('renamed');
});

test('a decorator refuses a class that is not a task', () => {
  expect(() => GridTaskName('stray')(class {} as any)).toThrow('@GridTaskName goes on a class that extends GridTask');
});

test("among a module's exports, a base class with no job body and a repeated export are not extra tasks", () => {
  class Base extends GridTask {}
  class Leaf extends Base {
    execute() {}
  }
  expect([...findTasks([Base, Leaf, Leaf, GridTask, 42]).keys()]).toEqual(['Leaf']);
});

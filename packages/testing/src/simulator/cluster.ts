import type { CollisionSpi, TaskDefinition } from '@rekindle/core';
import { MemoryNetwork } from '@rekindle/memory';
import { type Store, Subjects, type Transport } from '@rekindle/protocol';
import { Client, type RunObserver, type Surroundings, WorkerNode } from '@rekindle/runtime';
import { attributeTopology, fifoCollision, jobStealingCollision, priorityCollision } from '@rekindle/spi';
import type { Timeline } from '../timeline.js';
import type { Dice } from './dice.js';
import { Machine } from './machine.js';
import { ResourceWatch } from './resources.js';
import { HOME_ZONE, type NodePlan, type Scenario } from './scenario.js';
import { SimulatedStore } from './store.js';
import type { Story } from './story.js';
import { Weather } from './weather.js';
import { type SimulatedWorker, simulatedWorkers } from './workers.js';

const SUBJECTS = new Subjects('simulated');
export const HOME_TOPOLOGY = attributeTopology({ zone: HOME_ZONE });

export interface Tampering {
  /** Wraps a machine's connection. */
  tamper?(transport: Transport): Transport;
  tamperWithStore?(store: Store): Store;
  /** Takes the place of each node's. */
  readonly collision?: CollisionSpi;
}

export interface NodeSite {
  readonly machine: Machine;
  readonly node: WorkerNode;
  readonly plan: NodePlan;
}

export interface OriginSite {
  readonly machine: Machine;
  readonly client: Client;
}

function collisionFor({ collision, maxWaitingJobs }: NodePlan): CollisionSpi {
  if (collision === 'stealing') return jobStealingCollision();
  return (collision === 'priority' ? priorityCollision : fifoCollision)({ maxWaitingJobs });
}

/** The machines of one run, with the real origins and nodes on them, and what lies between them. */
export class Cluster {
  readonly clock: Timeline;
  readonly dice: Dice;
  readonly scenario: Scenario;
  readonly story: Story;
  readonly weather: Weather;
  readonly resources: ResourceWatch;
  /** The store itself, which is always at hand. */
  readonly store: SimulatedStore;
  readonly machines: Machine[] = [];
  readonly nodes: NodeSite[] = [];
  readonly origins: OriginSite[] = [];
  readonly workers = new Set<SimulatedWorker>();
  /** What nodes serve. */
  readonly tasks: TaskDefinition[] = [];
  readonly #observer: RunObserver;
  readonly #tampering: Tampering;
  readonly #network: MemoryNetwork;

  constructor(
    clock: Timeline,
    dice: Dice,
    scenario: Scenario,
    story: Story,
    observer: RunObserver,
    tampering: Tampering,
  ) {
    this.#observer = observer;
    this.#tampering = tampering;
    this.clock = clock;
    this.dice = dice;
    this.scenario = scenario;
    this.story = story;
    this.weather = new Weather(dice, scenario.latency);
    this.resources = new ResourceWatch(story, (machine) => {
      const { plan } = this.nodes.find((site) => site.machine === machine) as NodeSite;
      return { ...plan.resources, slots: plan.concurrency };
    });
    this.store = new SimulatedStore(clock);
    this.#network = new MemoryNetwork({ clock, maxPayload: scenario.maxPayload });
    this.#network.route = this.weather.route;
  }

  addOrigin(): OriginSite {
    const { machine, world } = this.#addMachine(`origin-${this.origins.length + 1}`);
    const spis = this.scenario.shapes.some(({ topology }) => topology === 'default')
      ? { topologySpi: HOME_TOPOLOGY }
      : {};
    const site = { machine, client: new Client(world, { spis, observer: this.#observer }) };
    this.origins.push(site);
    return site;
  }

  addNode(plan: NodePlan): void {
    const { machine, world } = this.#addMachine(`node-${this.nodes.length + 1}`);
    const latency = this.scenario.latency.executor;
    const node = new WorkerNode(world, {
      name: machine.name,
      attributes: { zone: plan.isAbroad ? 'abroad' : HOME_ZONE },
      executors: plan.executors,
      concurrency: plan.concurrency,
      resources: plan.resources ?? {},
      recycleAfter: plan.recycleAfter ?? Number.POSITIVE_INFINITY,
      collision: this.#tampering.collision ?? collisionFor(plan),
      spawn: simulatedWorkers({
        machine,
        tasks: this.tasks,
        random: world.random,
        latency,
        alive: this.workers,
        observer: this.#observer,
      }),
    });
    this.nodes.push({ machine, node, plan });
  }

  #addMachine(name: string): { machine: Machine; world: Surroundings } {
    const { clock, dice, story, scenario } = this;
    const connection = this.#network.connect(name);
    connection.link = scenario.links[this.machines.length % scenario.links.length];
    const store = this.#tampering.tamperWithStore?.(this.store) ?? this.store;
    const machine = new Machine(clock, connection, this.weather.expose(store, clock));
    const skews = scenario.limits?.clockSkews ?? [0];
    machine.skew = skews[this.machines.length % skews.length] as number;
    this.machines.push(machine);
    const log = story.loggerFor(name);
    const transport = this.#tampering.tamper?.(machine.ports.transport) ?? machine.ports.transport;
    return {
      machine,
      world: { ...machine.ports, transport, random: dice.random, log, subjects: SUBJECTS, timing: scenario.timing },
    };
  }
}

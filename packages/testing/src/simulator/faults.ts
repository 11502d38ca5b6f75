import type { Cluster } from './cluster.js';
import type { Machine } from './machine.js';
import { enlarged, isLarge } from './resources.js';
import { drawNode, type Fault } from './scenario.js';

/** Clients do not all find a restarted broker at the same moment. */
const LONGEST_RECONNECT = 100;
/** What reordering can add to a silence: a detour for the question and one for the answer. */
const REORDERING_SILENCE = 120;

/** Inflicts a scenario's faults on its cluster, and records on each machine what it has suffered. */
export class Faults {
  readonly #cluster: Cluster;
  /** How many faults hold each machine in each condition, since they overlap. */
  readonly #holds = new Map<string, number>();
  #underWay = 0;
  #adoptersStruck = 0;
  #brokerIsBackAt = 0;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    for (const fault of cluster.scenario.faults) this.#after(fault.at, () => this.#strike(fault));
  }

  get areOver(): boolean {
    return this.#underWay === 0;
  }

  adoptedOn(machine: Machine): void {
    const fault = this.#cluster.scenario.adopterFaults[this.#adoptersStruck++];
    if (fault) this.#after(fault.at, () => this.#strike(fault, (other) => other === machine));
  }

  /** No promise holds without a node, so once the faults are over there is always one that can run any job. */
  ensureNode(): void {
    const { nodes, scenario } = this.#cluster;
    const willDo = nodes.some(
      ({ machine, plan }) => !machine.isGoing && !plan.isAbroad && (!scenario.hasResources || isLarge(plan)),
    );
    if (this.areOver && !willDo) this.addNode();
  }

  addNode(): void {
    const cluster = this.#cluster;
    const outage = this.#brokerIsBackAt - cluster.clock.now();
    if (outage > 0) {
      this.#after(outage + LONGEST_RECONNECT, () => this.addNode());
      return;
    }
    const plan = drawNode(cluster.dice, cluster.scenario.nodes[0]?.collision === 'stealing');
    cluster.addNode(cluster.scenario.hasResources ? enlarged(plan) : plan);
  }

  #strike(fault: Fault, isMeant: (machine: Machine) => boolean = () => true): void {
    const isTarget = ({ machine }: { machine: Machine }): boolean => machine.isAlive && isMeant(machine);
    const { type, ms } = fault;
    const { weather, machines, nodes, origins, dice } = this.#cluster;
    if (type === 'loss' || type === 'duplication' || type === 'reordering' || type === 'store-outage') {
      this.#record(fault, 'all');
      weather[type]++;
      this.#after(ms, () => weather[type]--);
      const silence = type === 'loss' ? ms : type === 'reordering' ? REORDERING_SILENCE : 0;
      for (const machine of machines) machine.silentMs += silence;
    } else if (type === 'broker-outage') {
      this.#record(fault, 'all');
      this.#brokerIsBackAt = Math.max(this.#brokerIsBackAt, this.#cluster.clock.now() + ms);
      for (const machine of machines) {
        const lateness = dice.between(0, LONGEST_RECONNECT);
        machine.silentMs += lateness;
        this.#unplug(machine, ms + lateness);
      }
    } else if (type === 'node-join') {
      this.#record(fault, 'all');
      this.addNode();
    } else if (type === 'redeploy' || type === 'scale-to-zero') {
      this.#record(fault, 'all');
      const old = nodes.filter(({ machine }) => !machine.isGoing);
      for (const site of old) this.#strikeOne({ ...fault, type: 'node-drain' }, site);
      for (const _ of old) this.#after(type === 'redeploy' ? 0 : ms, () => this.addNode());
    } else if (type === 'module-failure') {
      const site = nodes.find(({ machine, node }) => machine.isAlive && node.state === 'serving');
      if (!site) return;
      const { machine } = site;
      this.#record(fault, machine.name);
      machine.hadBrokenModule = true;
      this.#hold(`${machine.name} cannot load`, ms, (isBroken) => Object.assign(machine, { isModuleBroken: isBroken }));
      this.#strike({ ...fault, type: 'executor-crash' }, (other) => other === machine);
    } else if (type === 'executor-crash' || type === 'coordinator-crash') {
      const victims = [...this.#cluster.workers].filter((worker) => type.startsWith(worker.role) && isTarget(worker));
      if (victims.length === 0) return;
      const victim = dice.pick(victims);
      this.#record(fault, victim.machine.name);
      if (victim.role === 'executor') victim.machine.lostExecutor = true;
      victim.machine.run(() => victim.crash(0));
    } else {
      const sites = [...(type.startsWith('node') ? nodes : origins)].filter(isTarget);
      if (sites.length > 0) this.#strikeOne(fault, dice.pick(sites));
    }
  }

  #strikeOne(fault: Fault, site: Cluster['nodes' | 'origins'][number]): void {
    const { type, ms } = fault;
    const { machine } = site;
    this.#record(fault, machine.name);
    if (type.endsWith('crash') || type.endsWith('stop') || type.endsWith('drain')) {
      machine.isGoing = true;
      if (type.endsWith('crash')) machine.kill();
      else if ('client' in site) machine.run(() => void site.client.stop());
      else machine.run(() => void (type === 'node-drain' ? site.node.drain() : site.node.stop()));
      return;
    }
    machine.silentMs += ms;
    if (type.endsWith('reset')) {
      machine.unpluggedMs += ms;
      this.#unplug(machine, ms);
    } else if (type.endsWith('pause')) {
      this.#hold(`${machine.name} paused`, ms, (paused) => (paused ? machine.freeze() : machine.thaw()));
    } else {
      this.#hold(`${machine.name} cut off`, ms, (cutOff) => Object.assign(machine, { isCutOff: cutOff }));
    }
  }

  #unplug({ name, connection }: Machine, ms: number): void {
    this.#hold(`${name} unplugged`, ms, (unplugged) => (unplugged ? connection.disconnect() : connection.reconnect()));
  }

  #hold(condition: string, ms: number, set: (holds: boolean) => void): void {
    const change = (by: number): number => {
      const holds = (this.#holds.get(condition) ?? 0) + by;
      this.#holds.set(condition, holds);
      return holds;
    };
    if (change(1) === 1) set(true);
    this.#after(ms, () => {
      if (change(-1) > 0) return;
      this.#cluster.story.note('fault over', condition);
      set(false);
    });
  }

  #after(ms: number, step: () => void): void {
    this.#underWay++;
    this.#cluster.clock.setTimeout(() => {
      this.#underWay--;
      step();
    }, ms);
  }

  #record({ type, ms }: Fault, victim: string): void {
    this.#cluster.story.note('fault', `${type} on ${victim} (${ms} ms)`);
    this.#cluster.story.count(`fault ${type}`);
  }
}

import { setup } from 'xstate';

export type PeerChartEvent = {
  readonly type: 'HEARD' | 'UNREACHABLE' | 'STILL_UNREACHABLE' | 'OWN_LINK_DISTURBED' | 'SILENT';
};

/** What one process believes about another. */
export const peerMachine = setup({ types: { events: {} as PeerChartEvent } }).createMachine({
  id: 'peer',
  initial: 'alive',
  on: { SILENT: '.left' },
  states: {
    alive: {
      on: { UNREACHABLE: 'doubted' },
    },
    doubted: {
      description: 'A probe found nobody. It gets no new work.',
      on: { HEARD: 'alive', OWN_LINK_DISTURBED: 'alive', STILL_UNREACHABLE: 'suspected' },
    },
    suspected: {
      description: 'Several probes found nobody. Jobs that may run twice are moved.',
      on: { HEARD: 'alive' },
    },
    left: { type: 'final', description: 'It has been silent for the whole timeout.' },
  },
});

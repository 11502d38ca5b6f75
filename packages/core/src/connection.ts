/** How to reach NATS. The user and password, or a token, may also be part of a server's URL. */
export interface ConnectionOptions {
  /** One URL, several with commas between them, or a list. Without any the grid is embedded. */
  readonly servers?: string | readonly string[];
  readonly token?: string;
  readonly user?: string;
  readonly password?: string;
  /** An NKey seed, which starts with `SU`. */
  readonly nkey?: string;
  /** The path of a `.creds` file. It is read again at each reconnect, and so are the TLS files. */
  readonly credentialsFile?: string;
  /** `true` requires TLS. Paths give a private authority, or a client certificate and its key. */
  readonly tls?:
    | boolean
    | {
        readonly caFile?: string;
        readonly certFile?: string;
        readonly keyFile?: string;
        /** For a server with `handshake_first`, which starts TLS before its greeting. */
        readonly handshakeFirst?: boolean;
      };
}

/** How checkpoints and durable tasks are kept. All but the domain take effect when a grid's streams are first created. */
export interface StoreOptions {
  /** The JetStream domain that holds the streams. Default: where they already are, or else the server's own. */
  readonly jetStreamDomain?: string;
  /** JetStream replicas. Default: 3 on a cluster, and 1 on a lone server. */
  readonly replicas?: number;
  /** How long, in ms, durable results and abandoned checkpoints are kept. Default: 7 days. */
  readonly retention?: number;
  /** The most that the streams hold together, in MiB. Default: no limit, unless the account requires one. */
  readonly storeSize?: number;
  /** Whether this process records finished tasks and node departures in JetStream. Default: `true`. */
  readonly history?: boolean;
}

export interface StreamReport {
  readonly name: string;
  readonly isClustered: boolean;
  readonly replicas: number;
  /** Those that are running and up to date. */
  readonly liveReplicas: number;
  readonly bytes: number;
  readonly maxBytes: number | undefined;
}

export interface StoreReport {
  readonly domain: string | undefined;
  /** None until the grid first stores something. */
  readonly streams: readonly StreamReport[];
  /** Why this user cannot use JetStream now, with the fix. */
  readonly problem: string | undefined;
  /** The same, if it is only the history's stream that it cannot use. */
  readonly historyProblem?: string | undefined;
}

# Put it beside the Dockerfile, and set NATS_TOKEN and DASHBOARD_TOKEN in .env.
x-access: &access
  REKINDLE_SERVER: nats://nats:4222
  REKINDLE_TOKEN: ${NATS_TOKEN:?set NATS_TOKEN}

services:
  nats:
    image: nats:2.10-alpine
    command: [--jetstream, --store_dir, /data, --http_port, "8222", --auth, "${NATS_TOKEN:?set NATS_TOKEN}"]
    ports: ["127.0.0.1:4222:4222"]
    volumes: ["nats-data:/data"]
    restart: unless-stopped
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:8222/healthz"]
      interval: 2s

  node:
    build: .
    environment:
      <<: *access
      REKINDLE_EXECUTORS: "2"
    deploy:
      replicas: 3
    # Longer than --drain-timeout, which is 25 s.
    stop_grace_period: 35s
    restart: on-failure
    depends_on:
      nats: { condition: service_healthy }

  dashboard:
    build: .
    command: [dashboard, --host, 0.0.0.0]
    environment:
      <<: *access
      REKINDLE_DASHBOARD_TOKEN: ${DASHBOARD_TOKEN:?set DASHBOARD_TOKEN}
    ports: ["127.0.0.1:4280:4280"]
    healthcheck:
      disable: true
    restart: on-failure
    depends_on:
      nats: { condition: service_healthy }

volumes:
  nats-data:

# Put it beside the Dockerfile and nats.conf, and set NATS_TOKEN and DASHBOARD_TOKEN in .env.
x-access: &access
  REKINDLE_SERVER: nats://nats:4222
  REKINDLE_TOKEN: ${NATS_TOKEN:?set NATS_TOKEN}

services:
  nats:
    image: nats:2.10-alpine
    command: [--config, /etc/nats/rekindle.conf, --auth, "${NATS_TOKEN:?set NATS_TOKEN}"]
    ports: ["127.0.0.1:4222:4222"]
    volumes: ["nats-data:/data", "./nats.conf:/etc/nats/rekindle.conf:ro"]
    restart: unless-stopped
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:8222/healthz"]
      interval: 2s

  node:
    build: .
    environment: *access
    deploy:
      replicas: 3
      # A node takes its number of executors, and their memory, from these.
      resources:
        limits: { cpus: "2", memory: 3G }
    # Longer than --drain-timeout, which is 25 s.
    stop_grace_period: 35s
    # Unlike on-failure, this also starts it after a reboot.
    restart: unless-stopped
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
    restart: unless-stopped
    depends_on:
      nats: { condition: service_healthy }

volumes:
  nats-data:

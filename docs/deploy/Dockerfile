# Build it in your project: package.json, its lockfile and tasks.ts.
# The full image has git, which npm needs for a dependency given as a git URL.
FROM node:22 AS install
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --omit=dev

FROM node:22-slim
# tini collects the processes that a killed job leaves behind.
RUN apt-get update && apt-get install -y --no-install-recommends tini && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY . .
COPY --from=install /app/node_modules node_modules
USER node
ENV PATH=/app/node_modules/.bin:$PATH NODE_ENV=production REKINDLE_HTTP_HOST=0.0.0.0 REKINDLE_HTTP_PORT=9464
EXPOSE 9464
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:9464/healthz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["tini", "--", "rekindle"]
CMD ["node", "tasks.ts"]

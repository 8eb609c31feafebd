# From the repository's root: docker build -f docker/Dockerfile -t dataflow-host .

# The result is plain JavaScript, so one build serves every target platform.
FROM --platform=$BUILDPLATFORM node:26-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build
RUN node docker/keep-unbundled.mjs && npm prune --omit=optional --ignore-scripts --no-audit --no-fund

FROM node:26-slim
WORKDIR /app
COPY --from=build /src/node_modules node_modules
COPY --from=build /src/dist dist
RUN ln -s /app/dist/bin/dataflow-host.mjs /usr/local/bin/dataflow-host \
  && install -d -o 1000 -g 1000 /var/lib/dataflow-host
ENV NODE_ENV=production \
  DATAFLOW_HOST=0.0.0.0 \
  DATAFLOW_PORT=8080 \
  DATAFLOW_STATE_DIR=/var/lib/dataflow-host
# The base image's user "node", as a number so that Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /dataflows
VOLUME /var/lib/dataflow-host
EXPOSE 8080
HEALTHCHECK --interval=10s --start-period=20s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.DATAFLOW_PORT}/healthz/live`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["dataflow-host"]
CMD ["run", "."]

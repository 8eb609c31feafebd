# The turbine example: CSV files on an SFTP server, through RabbitMQ, into PostgreSQL.
#   export DATAFLOW_TOKEN=$(openssl rand -hex 24)
#   docker compose -f docker/compose.yaml up --build
# Only the console is published, on loopback. The fixed passwords serve the network between the containers.
name: dataflow-host

services:
  host:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    # The SFTP server makes its key at its first start. The host trusts that key and no other.
    entrypoint: [sh, -ec]
    command: ['SFTP_HOST_KEY=$$(cat /sftp/host.pub) exec dataflow-host run .']
    environment:
      DATAFLOW_TOKEN: ${DATAFLOW_TOKEN:?Set DATAFLOW_TOKEN to the token that the console should ask for}
      DATAFLOW_BROKER_URL: amqp://turbines:example-broker-password@rabbitmq
      DATABASE_URL: postgres://turbines@postgres/turbines
      DATABASE_PASSWORD: &database-password example-database-password
      SFTP_HOST: sftp
      SFTP_USER: scada
      SFTP_PASSWORD: &sftp-password example-sftp-password
      SFTP_DIRECTORY: /inbox
    ports: ['127.0.0.1:8080:8080']
    volumes:
      - ../examples/turbines-postgres:/dataflows:ro
      - sftp-public-key:/sftp:ro
    read_only: true
    cap_drop: [ALL]
    security_opt: ['no-new-privileges:true']
    # Above the host's shutdown timeout of 25 seconds.
    stop_grace_period: 35s
    restart: unless-stopped
    # The host waits for the broker and the database by itself.
    depends_on:
      rabbitmq: { condition: service_started }
      postgres: { condition: service_started }
      sftp: { condition: service_healthy }

  rabbitmq:
    image: rabbitmq:4-alpine
    # RabbitMQ finds its data by the host name.
    hostname: rabbitmq
    environment:
      RABBITMQ_DEFAULT_USER: turbines
      RABBITMQ_DEFAULT_PASS: example-broker-password
    volumes: ['rabbitmq:/var/lib/rabbitmq']

  postgres:
    image: postgres:18-alpine
    environment:
      POSTGRES_USER: turbines
      POSTGRES_PASSWORD: *database-password
    volumes:
      - postgres:/var/lib/postgresql
      - ../examples/turbines-postgres/schema.sql:/docker-entrypoint-initdb.d/schema.sql:ro

  sftp:
    build: sftp
    environment:
      SFTP_PASSWORD: *sftp-password
    volumes:
      - ../examples/turbines/inbox:/srv/sftp/inbox:ro
      - sftp-private-key:/keys/private
      - sftp-public-key:/keys/public
    healthcheck:
      test: [CMD, test, -s, /keys/public/host.pub]
      interval: 2s
      retries: 15

volumes:
  rabbitmq:
  postgres:
  sftp-private-key:
  sftp-public-key:

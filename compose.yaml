# Countersign on one host. Its settings are in .env beside this file: see docs/deploy.md.
name: countersign

x-countersign: &countersign
  image: countersign
  pull_policy: never
  env_file: .env
  environment:
    DATABASE_URL: postgres://countersign:${POSTGRES_PASSWORD:?set it in .env}@postgres/countersign
    BROKER_URL: redis://redis:6379/0
    COUNTERSIGN_SECRET_KEY: ${COUNTERSIGN_SECRET_KEY:?set it in .env}
  volumes:
    - data:/data
    - ./config:/config:ro
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-running: &running
  <<: *countersign
  restart: unless-stopped
  # Time for a claimed task to read its facts, ask the critic, write and record the answer.
  stop_grace_period: 90s
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_started}

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: countersign
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    stop_grace_period: 60s
    healthcheck:
      # Over TCP, since the server that prepares a new volume listens on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, countersign]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    restart: unless-stopped
    # It carries only wake-ups, so it keeps nothing.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 10s

  migrate:
    <<: *countersign
    build: .
    command: [migrate]
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *running
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/readyz', trust_env=False).raise_for_status()"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *running
    command: [worker]
    deploy:
      replicas: 2

volumes:
  data:
  postgres:

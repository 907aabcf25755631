# See docs/operations.md. Both secrets come from the environment, or from a file named .env.
x-factorscreen: &factorscreen
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    database:
      condition: service_healthy
  logging: &logging
    driver: local # which rotates

x-connection: &connection
  FACTORSCREEN_DATABASE_URL: postgresql://factorscreen@database/factorscreen
  # Apart from the URL, so that it needs no escaping.
  PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to a random secret}

services:
  database:
    image: postgres:17
    restart: unless-stopped
    logging: *logging
    environment:
      POSTGRES_USER: factorscreen
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to a random secret}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the image keeps closed while it sets the database up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=factorscreen]
      interval: 5s
      start_period: 60s

  api:
    <<: *factorscreen
    command: [serve, --no-worker, --host, 0.0.0.0, --port, "8000", --workers, "2"]
    environment:
      <<: *connection
      FACTORSCREEN_ADMIN_KEY: ${FACTORSCREEN_ADMIN_KEY:?Set FACTORSCREEN_ADMIN_KEY to a random secret}
    ports:
      - 127.0.0.1:8000:8000 # for a TLS proxy on this machine
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/healthz", timeout=5)
      interval: 10s
      start_period: 120s

  worker:
    <<: *factorscreen
    command: [worker]
    environment:
      <<: *connection
      FACTORSCREEN_HEARTBEAT_FILE: /tmp/heartbeat
    healthcheck:
      test: [CMD-SHELL, 'find "$$FACTORSCREEN_HEARTBEAT_FILE" -newermt "10 seconds ago" | grep -q .']
      interval: 10s
      start_period: 120s

volumes:
  database:

# Two replicas on PostgreSQL, behind Caddy, which gets the certificate. See docs/operations/deploying.md.
name: plure

services:
  plure:
    build: ..
    restart: unless-stopped
    deploy:
      replicas: 2
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      PLURE_PUBLIC_URL: https://${PLURE_HOST:?set it in .env, such as admin.example.com}
      PLURE_DATABASE_URL: postgres://plure:${POSTGRES_PASSWORD:?set it in .env}@postgres/plure
      PLURE_SECRET_KEY: ${PLURE_SECRET_KEY:?set it in .env}
      PLURE_SMTP_URL: ${PLURE_SMTP_URL:-}
      PLURE_MAIL_FROM: ${PLURE_MAIL_FROM:-}
      PLURE_METRICS_TOKEN: ${PLURE_METRICS_TOKEN:-}
      PLURE_TRUSTED_PROXIES: 172.30.99.0/24
    networks: [front, back]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    init: true
    # Longer than PLURE_GRACE_SECONDS.
    stop_grace_period: 60s

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: plure
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "plure"]
      interval: 5s
      retries: 20
    networks: [back]
    volumes: ["database:/var/lib/postgresql/data"]

  caddy:
    image: caddy:2
    restart: unless-stopped
    environment:
      PLURE_HOST: ${PLURE_HOST:?set it in .env, such as admin.example.com}
    ports: ["80:80", "443:443"]
    networks: [front]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]

networks:
  front:
    ipam:
      config: [{ subnet: 172.30.99.0/24 }]
  back:
    internal: true

volumes:
  database:
  certificates:

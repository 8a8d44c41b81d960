# Musette with PostgreSQL. Settings go in .env; docs/deploy.md has the steps.
name: musette

services:
  musette:
    build: .
    restart: unless-stopped
    depends_on:
      db:
        condition: service_healthy
    env_file: .env
    environment:
      DATABASE_URL: postgres://musette@db/musette
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      MUSETTE_SECRET_KEY: ${MUSETTE_SECRET_KEY:?set it in .env}
      # A proxy on the host arrives from the gateway of the network below.
      MUSETTE_TRUSTED_PROXIES: ${MUSETTE_TRUSTED_PROXIES:-172.30.83.1}
    ports:
      - 127.0.0.1:8080:8080
    read_only: true
    volumes:
      # On disk, since a ZIP inside an upload can be gigabytes.
      - /tmp
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s

  db:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: musette
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - db:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which stays closed while the image sets a new database up.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, musette]
      interval: 5s
      retries: 24

networks:
  default:
    ipam:
      config:
        - subnet: 172.30.83.0/24
          gateway: 172.30.83.1

volumes:
  db:

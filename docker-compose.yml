services:
  comfortd:
    build: { context: ., dockerfile: service/Dockerfile, target: service }
    ports: ["${COMFORTD_PUBLISH:-127.0.0.1:8000}:${COMFORTD_PORT:-8000}"]
    volumes:
      - data:/data
      - ${COMFORTD_TLS_DIR:-no-tls}:/tls:ro
      - &connectors ${COMFORTD_CONNECTORS_DIR:-no-connectors}:/connectors:ro
    # An empty value means the default. COMFORTD_PUBLISH takes the place of COMFORTD_HOST.
    environment: &settings
      COMFORTD_PORT: ${COMFORTD_PORT:-}
      COMFORTD_MODELS: ${COMFORTD_MODELS:-/data/models}
      COMFORTD_WORKERS: ${COMFORTD_WORKERS:-}
      COMFORTD_API_KEYS: ${COMFORTD_API_KEYS:-}
      COMFORTD_NAMED_KEYS: ${COMFORTD_NAMED_KEYS:-}
      COMFORTD_CLOCK: ${COMFORTD_CLOCK:-}
      COMFORTD_DATABASE_URL: ${COMFORTD_DATABASE_URL:-}
      COMFORTD_PUBLIC_URL: ${COMFORTD_PUBLIC_URL:-}
      COMFORTD_TLS_CERT: ${COMFORTD_TLS_CERT:-}
      COMFORTD_TLS_KEY: ${COMFORTD_TLS_KEY:-}
      COMFORTD_ACCESS_LOG: ${COMFORTD_ACCESS_LOG:-}
      COMFORTD_CLIENT_TIMEOUT: ${COMFORTD_CLIENT_TIMEOUT:-}
      COMFORTD_MAX_CONNECTIONS: ${COMFORTD_MAX_CONNECTIONS:-}
      COMFORTD_SHUTDOWN_TIMEOUT: ${COMFORTD_SHUTDOWN_TIMEOUT:-}
      COMFORTD_CONNECTORS: ${COMFORTD_CONNECTORS:-}
      MQTT_PASSWORD: ${MQTT_PASSWORD:-} # for a connector's password_env
      PGPASSWORD: ${PGPASSWORD:-}
      TZ: ${TZ:-UTC}
    stop_grace_period: 5m # connectors may take four minutes to give their points back
    restart: unless-stopped

  # docker compose --profile train run --rm train
  train:
    profiles: [train]
    build: { context: ., dockerfile: service/Dockerfile, target: training }
    volumes: ["data:/data"]

  # docker compose --profile postgres up -d proxy
  proxy:
    profiles: [postgres]
    image: nginx:1.28-alpine
    ports: ["${COMFORTD_PROXY_PUBLISH:-127.0.0.1:8080}:8080"]
    volumes: ["./service/nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    depends_on: [replica]
    restart: unless-stopped

  replica:
    profiles: [postgres]
    build: { context: ., dockerfile: service/Dockerfile, target: service }
    deploy: { replicas: "${COMFORTD_REPLICAS:-3}" }
    volumes: ["data:/data", *connectors]
    environment:
      <<: *settings
      # The proxy speaks plain HTTP to this port.
      COMFORTD_PORT: "8000"
      COMFORTD_TLS_CERT: ""
      COMFORTD_TLS_KEY: ""
      COMFORTD_DATABASE_URL: postgresql://comfortd@postgres/comfortd
      PGPASSWORD: ${POSTGRES_PASSWORD:-} # outside the URL, it needs no escaping
    depends_on: [postgres]
    stop_grace_period: 5m
    restart: unless-stopped

  postgres:
    profiles: [postgres]
    image: postgres:17-alpine
    volumes: ["postgres:/var/lib/postgresql/data"]
    environment:
      POSTGRES_USER: comfortd
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-} # the image refuses to start without one
    restart: unless-stopped

volumes:
  data:
  no-connectors: # stays empty
  no-tls: # stays empty
  postgres:

services:
  comfortd:
    build: { context: ., dockerfile: service/Dockerfile, target: service }
    ports: ["${COMFORTD_PUBLISH:-127.0.0.1:8000}:8000"]
    volumes: ["data:/data"]
    environment: &settings
      COMFORTD_API_KEYS: ${COMFORTD_API_KEYS:-}
      COMFORTD_WORKERS: ${COMFORTD_WORKERS:-1}
      COMFORTD_PUBLIC_URL: ${COMFORTD_PUBLIC_URL:-}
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
    volumes: ["data:/data"]
    environment:
      <<: *settings
      COMFORTD_DATABASE_URL: postgresql://comfortd@postgres/comfortd
      PGPASSWORD: ${POSTGRES_PASSWORD:-} # outside the URL, it needs no escaping
    depends_on: [postgres]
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
  postgres:

services:
  comfortd:
    build: { context: ., dockerfile: service/Dockerfile, target: service }
    ports: ["${COMFORTD_PUBLISH:-127.0.0.1:8000}:8000"]
    volumes: ["data:/data"]
    environment:
      COMFORTD_API_KEYS: ${COMFORTD_API_KEYS:-}
      COMFORTD_WORKERS: ${COMFORTD_WORKERS:-1}
    restart: unless-stopped

  # docker compose --profile train run --rm train
  train:
    profiles: [train]
    build: { context: ., dockerfile: service/Dockerfile, target: training }
    volumes: ["data:/data"]

volumes:
  data:

# The metastore on PostgreSQL, for local development. See docs/deploying.md.
#
#   docker compose up --wait
#   docker compose --profile s3 --profile trino up --wait

# Locations are absolute paths, so the containers see the warehouse where the host does.
x-warehouse: &warehouse
  type: bind
  source: &warehouse-path ${WAREHOUSE:-${PWD}/warehouse}
  target: *warehouse-path
  bind: { create_host_path: true }

# conf/compose repeats these for Trino.
x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: metastore
  AWS_SECRET_ACCESS_KEY: metastore-secret

services:
  metastore:
    build: .
    # Engines make directories that only their owner can write, so all must be one user: the host's.
    user: root
    environment:
      <<: *s3-keys
      RUN_AS_OWNER_OF: *warehouse-path
      HIVE_WAREHOUSE_PATH: *warehouse-path
      DB_DRIVER: postgres
      SERVICE_OPTS: >-
        -Djavax.jdo.option.ConnectionURL=jdbc:postgresql://postgres:5432/metastore
        -Djavax.jdo.option.ConnectionUserName=metastore
        -Djavax.jdo.option.ConnectionPassword=metastore
        -Dfs.s3a.endpoint=http://s3:8333
        -Dfs.s3a.endpoint.region=us-east-1
        -Dfs.s3a.path.style.access=true
    volumes: [*warehouse]
    ports: ["127.0.0.1:9083:9083", "127.0.0.1:9001:9001"]
    stop_grace_period: 35s
    depends_on:
      postgres: { condition: service_healthy }
      warehouse-owner: { condition: service_completed_successfully }
      bucket: { condition: service_completed_successfully, required: false }

  postgres:
    image: &postgres-image postgres:17
    environment:
      POSTGRES_DB: metastore
      POSTGRES_USER: metastore
      POSTGRES_PASSWORD: metastore
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      # Over TCP, as the image first runs a temporary server on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=metastore]
      interval: 2s
      retries: 60

  # Docker makes a missing warehouse as root. This hands it to the owner of the checkout.
  warehouse-owner:
    image: *postgres-image
    entrypoint: [find, *warehouse-path, -maxdepth, "0", -user, root, -empty, -exec, chown, --reference=/checkout, "{}", +]
    volumes: [*warehouse, ./conf/compose:/checkout:ro]
    network_mode: none

  s3:
    profiles: [s3]
    image: &s3-image chrislusf/seaweedfs:4.18
    command: >-
      server -s3 -ip=s3 -ip.bind=0.0.0.0 -s3.port.iceberg=0 -master.telemetry=false
      -master.volumePreallocate=false -master.volumeSizeLimitMB=256 -volume.max=200 -volume.preStopSeconds=0
    environment: *s3-keys
    volumes: [s3:/data]
    ports: ["127.0.0.1:8333:8333"]
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 2s
      retries: 60

  bucket:
    profiles: [s3]
    image: *s3-image
    entrypoint: [sh, -c, "echo s3.bucket.create -name warehouse | weed shell -master=s3:9333"]
    depends_on:
      s3: { condition: service_healthy }

  trino:
    profiles: [trino]
    image: trinodb/trino:434
    # Trino too becomes the warehouse's owner, who needs a name for Hadoop's sake.
    user: root
    environment:
      RUN_AS_OWNER_OF: *warehouse-path
    entrypoint:
      - bash
      - -ec
      - |
        owner=$$(stat -c %u:%g "$$RUN_AS_OWNER_OF")
        echo "owner:x:$$owner::/data/trino:" >>/etc/passwd
        chown -R "$$owner" /data/trino
        exec chroot --userspec="$$owner" / /usr/lib/trino/bin/run-trino
    volumes: [*warehouse, ./conf/compose:/etc/trino/catalog:ro]
    ports: ["127.0.0.1:8080:8080"]
    healthcheck: { start_period: 2m }
    depends_on:
      metastore: { condition: service_healthy }

volumes:
  postgres:
  s3:

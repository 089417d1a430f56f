# The program alone, with the user, paths and variables of Hive's official image. See docs/deploying.md.
ARG GO_IMAGE=golang:1.26

FROM --platform=$BUILDPLATFORM $GO_IMAGE AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION
RUN GOARCH=$TARGETARCH make build VERSION="$VERSION"

WORKDIR /image
RUN install -D /src/bin/metastore usr/local/bin/metastore && \
    install -D -m 644 /etc/ssl/certs/ca-certificates.crt etc/ssl/certs/ca-certificates.crt && \
    install -d -m 1777 tmp && \
    install -d opt/hive/conf opt/hive/bin && \
    for name in hive schematool metatool start-metastore; do ln -s /usr/local/bin/metastore opt/hive/bin/$name; done && \
    install -d -o 1000 -g 1000 opt/hive/data opt/hive/data/warehouse home/hive && \
    printf '%s\n' root:x:0:0::/: hive:x:1000:1000::/home/hive: >etc/passwd && \
    printf '%s\n' root:x:0: hive:x:1000: >etc/group

FROM scratch
COPY --from=build /image /

# The SQLite catalog lies in the warehouse, as that is the one folder that users of Hive's image mount.
ENV PATH=/usr/local/bin:/opt/hive/bin HIVE_HOME=/opt/hive HADOOP_HOME=/opt/hadoop \
    METASTORE_DEFAULTS="-Dmetastore.thrift.bind.host=0.0.0.0 \
-Dmetastore.warehouse.dir=/opt/hive/data/warehouse \
-Djavax.jdo.option.ConnectionURL=/opt/hive/data/warehouse/.catalog.sqlite"

# Not the warehouse itself: an anonymous volume there would hide it from one who mounts the parent.
VOLUME /opt/hive/data
WORKDIR /opt/hive/data
USER 1000:1000
EXPOSE 9083 9001
HEALTHCHECK --interval=10s --timeout=10s --start-period=60s CMD ["metastore", "health"]
ENTRYPOINT ["metastore"]
CMD ["container"]

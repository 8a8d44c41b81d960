FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags="-s -w -X main.stampedVersion=$VERSION" -o /musette ./cmd/musette

# Alpine has the root certificates that vendors' APIs need, and wget for the health check.
FROM alpine:3
RUN addgroup -g 10001 musette && adduser -D -H -u 10001 -G musette musette \
    && mkdir -m 700 /data && chown musette:musette /data
COPY --from=build /musette /usr/local/bin/musette
COPY LICENSE THIRD_PARTY_NOTICES.txt /usr/share/doc/musette/
USER 10001:10001
# A published port does not reach a container's loopback.
ENV MUSETTE_HOST=0.0.0.0 MUSETTE_DATA_DIR=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --start-period=1m CMD wget -q -O /dev/null "http://127.0.0.1:${PORT:-8080}/healthz"
ENTRYPOINT ["musette"]
CMD ["serve"]

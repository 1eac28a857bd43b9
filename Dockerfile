FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X boathook/cli.version=$VERSION" -o /boathook .

# The hook calls nothing and writes nothing, so it needs no certificates, shell or folders.
FROM scratch
COPY --from=build /boathook /boathook
# A number, because the kubelet cannot tell whether a named user is root.
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/boathook"]
CMD ["serve"]

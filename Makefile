VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

IMAGE ?= boathook:dev
COLLECTD_IMAGE ?= boathook-collectd:dev
# docker, podman or buildah.
BUILDER ?= docker
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

# Extra flags for `go test`, such as TESTFLAGS=-race.
TESTFLAGS ?=
# The scenarios to run: make test-cluster APP=memcached RUN=TestServes
APP ?= ...
RUN ?= .

# Only the race detector needs a C compiler.
export CGO_ENABLED = $(if $(findstring -race,$(TESTFLAGS)),1,0)

# Each package starts a cluster of its own, so they run one after the other.
scenarios = go test -tags cluster -p 1 -count 1 -v -run '$(RUN)' $(TESTFLAGS) $(1) ./test/cluster/$(APP)

.PHONY: build demo test verify bench manifests image image-collectd dist lint smoke test-cluster test-cluster-all cluster-up cluster-down

build:
	go build -ldflags "-X boathook/cli.version=$(VERSION)" -o bin/boathook .
	go build -ldflags "-X main.version=$(VERSION)" -o bin/boathook-agent ./agent

demo: build
	examples/demo.sh

# The race detector makes a test about ten times slower, so it runs only where goroutines share something.
test:
	CGO_ENABLED=0 go test -timeout 30m $(filter-out -race,$(TESTFLAGS)) ./...
	$(if $(findstring -race,$(TESTFLAGS)),go test -short $(TESTFLAGS) ./agent/... ./server ./sync/apps)

verify:
	go test -count 1 -timeout 120m -v -run 'EveryOrder|RandomWalks' ./test/search -deep

bench: build
	go test -p 1 -run '^$$' -bench . -benchtime 2s ./test/bench ./sync/preview/plan ./sync/preview/render
	go test -tags cluster -count 1 -v -timeout 60m -run 'TwoHundred|Thousand' ./test/cluster/fleet -compare
	$(MAKE) test-cluster-all APP=nats RUN=TestBackupSpeed

manifests:
	go run ./manifests/generate

image:
	$(BUILDER) build --build-arg VERSION=$(VERSION) --build-arg IMAGE=$(IMAGE) --tag $(IMAGE) .

image-collectd:
	$(BUILDER) build --target collectd --tag $(COLLECTD_IMAGE) .

dist:
	rm -rf dist
	for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=boathook-$(VERSION)-$$os-$$arch; \
		GOOS=$$os GOARCH=$$arch go build -trimpath -ldflags "-s -w -X boathook/cli.version=$(VERSION)" -o dist/$$name/boathook . && \
		GOOS=$$os GOARCH=$$arch go build -trimpath -ldflags "-s -w -X main.version=$(VERSION)" -o dist/$$name/boathook-agent ./agent && \
		cp -R README.md CONTRIBUTING.md docs examples manifests dist/$$name && rm -r dist/$$name/manifests/generate && \
		tar -czf dist/$$name.tar.gz -C dist $$name && rm -r dist/$$name || exit 1; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) *.tar.gz >SHA256SUMS

lint:
	go vet -tags cluster ./...
	golangci-lint run

# make smoke SMOKE_KUBECONFIG=FILE. KUBECONFIG alone is not enough, because this installs and deletes CRDs.
smoke:
	IMAGE=$(IMAGE) COLLECTD_IMAGE=$(COLLECTD_IMAGE) test/smoke/smoke.sh

test-cluster:
	$(call scenarios,-short -timeout 25m)

test-cluster-all:
	$(call scenarios,-timeout 120m)

# While this checkout has a cluster up, the test targets use it and leave it running.
cluster-up:
	test/cluster/cluster up

cluster-down:
	test/cluster/cluster down

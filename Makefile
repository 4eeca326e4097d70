VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PKGS ?= ./...
TESTFLAGS ?=
BENCHFLAGS ?=
FUZZTIME ?= 10m

.PHONY: build tools test lint vet demo bench torture fuzz picture clean

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-X main.version=$(VERSION)' -o bin/tfsurgeon ./cmd/tfsurgeon

tools:
	scripts/install-tools.sh

# -count=1, because Go's test cache cannot see a change to the binary or the tools.
test: build
	scripts/install-tools.sh test
	TFSURGEON_REQUIRE_TOOLS=1 TFSURGEON_TEST_BINARY="$(CURDIR)/bin/tfsurgeon" \
		go test -count=1 -timeout 40m $(TESTFLAGS) $(PKGS)

lint:
	scripts/install-tools.sh lint
	.tools/bin/golangci-lint run --allow-serial-runners $(PKGS)

vet:
	go vet $(PKGS)

demo: build
	scripts/install-tools.sh demo
	scripts/demo.sh

bench: build
	scripts/install-tools.sh bench
	go run ./internal/bench $(BENCHFLAGS)

torture: build
	scripts/install-tools.sh test
	scripts/torture.sh

fuzz:
	scripts/fuzz.sh $(FUZZTIME)

picture: build
	go run ./internal/picture >bin/tui.svg
	mv bin/tui.svg docs/tui.svg

# Keeps .tools/, which is slow to fetch again.
clean:
	rm -rf bin dist

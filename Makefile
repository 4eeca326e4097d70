VERSION ?= $(shell scripts/version.sh)
PKGS ?= ./...
TESTFLAGS ?=
BENCHFLAGS ?=
# The commit whose speed make bench holds list and mv to. Empty it where there is no git history.
BASELINE ?= 28aaed6
FUZZTIME ?= 10m

# With the binary's own settings, tests and checks reuse its compiled packages. Debuggers compile their own.
export CGO_ENABLED ?= 0
# gRPC's tracing runs templates, for which the linker would keep every method: a third more binary.
export GOFLAGS := $(shell go env GOFLAGS) -tags=grpcnotrace -trimpath -gcflags=all=-dwarf=false

.PHONY: build tools quick test test-tools lint vet demo bench torture verdicts fuzz docs dist dist-check picture clean

build:
	CGO_ENABLED=0 go build -ldflags '-s -w -X main.version=$(VERSION)' -o bin/tfsurgeon ./cmd/tfsurgeon

tools:
	scripts/install-tools.sh

# Every test that needs no external tool. Go repeats only those whose code has changed.
quick:
	go test -short -vet=off $(TESTFLAGS) $(PKGS)

# -count=1, because Go's test cache cannot see a change to the binary or the tools. make vet does the vetting.
test:
	$(MAKE) --no-print-directory -j2 build test-tools
	TFSURGEON_REQUIRE_TOOLS=1 TFSURGEON_TEST_BINARY="$(CURDIR)/bin/tfsurgeon" \
		go test -count=1 -vet=off -timeout 40m $(TESTFLAGS) $(PKGS) $(TESTARGS)

test-tools:
	scripts/install-tools.sh test

# The cache holds absolute paths, so one that is shared reports findings in other checkouts.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/lint-cache
lint:
	scripts/install-tools.sh lint
	.tools/bin/golangci-lint run --allow-serial-runners $(PKGS)

vet:
	go vet $(PKGS)

demo: build
	scripts/install-tools.sh demo
	scripts/demo.sh

bench: build $(BASELINE:%=bin/baseline-%)
	scripts/install-tools.sh bench
	go run ./internal/dev/bench $(BASELINE:%=-baseline '$(CURDIR)/bin/baseline-%') $(BENCHFLAGS)

bin/baseline-%:
	source=$$(mktemp -d) && trap 'rm -rf "$$source"' EXIT && \
		git archive $* | tar -x -C "$$source" && go build -C "$$source" -o '$(CURDIR)/$@' ./cmd/tfsurgeon

torture: build test-tools
	scripts/torture.sh

verdicts:
	$(MAKE) --no-print-directory test PKGS=./tui/internal/stage/differential TESTFLAGS=-v TESTARGS='-modules 52'

fuzz:
	scripts/fuzz.sh $(FUZZTIME)

docs:
	go run ./internal/dev/manual -reference docs/commands.md -man bin/man -version '$(VERSION)'

# --snapshot needs no tag and no remote, and publishes nothing.
dist: build
	scripts/install-tools.sh dist
	VERSION='$(VERSION)' .tools/bin/goreleaser release --snapshot --clean --timeout 2h

dist-check:
	scripts/install-tools.sh dist
	scripts/dist-check.sh

picture: build
	go run ./internal/dev/picture >bin/tui.svg
	mv bin/tui.svg docs/tui.svg

# Keeps .tools/, which is slow to fetch again.
clean:
	rm -rf bin dist

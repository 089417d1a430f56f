# The linters and the Thrift compiler are installed on first use, with micromamba.
TOOLS = $(shell test/lab/lab path tools)/bin
LINTERS = $(shell test/lab/lab path linters)/bin
SCRIPTS = .ci/run thrift/generate test/all test/bench test/servers.sh test/lab/lab test/lab/hdfs.sh test/clients/run test/sketches/record \
	test/image test/dist test/fuzz test/planning
PYTHON_SCRIPTS = test/workloads/run test/expressions/record test/planning.py

# The shared cache holds the paths of other checkouts. Once one is gone, its generated code counts as handwritten.
export GOLANGCI_LINT_CACHE = $(CURDIR)/.golangci_cache

# Outside a git checkout this is empty, and the program calls itself (devel).
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
DIST ?= dist
SEED ?= 1
KILLS ?= 80
GO_TEST = AWS_EC2_METADATA_DISABLED=true AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test go test
BUILD = CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X metastore/internal/version.release=$(VERSION)'
NOTICES = go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/metastore | sort -u | \
	{ echo "Go $$(go env GOROOT)"; cat; } | while read -r module dir; do \
		printf '\n==== %s\n\n' "$$module"; \
		find "$$dir/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'notice*' -o -iname 'copying*' \) -exec cat {} +; \
	done

.PHONY: run build dist image test test-all soak fuzz bench generate lint

run: ## Serve on SQLite in this folder.
	go run ./cmd/metastore serve

build: ## Build bin/metastore, a static binary.
	$(BUILD) -o bin/metastore ./cmd/metastore

dist: ## Write an archive for each of PLATFORMS, and their checksums, into dist/.
	@set -e; mkdir -p '$(DIST)'; stage=$$(mktemp -d); trap 'rm -rf "$$stage"' EXIT; archives=; \
	for platform in $(PLATFORMS); do \
		name=metastore-$(or $(VERSION),devel)-$$platform; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} $(BUILD) -o "$$stage/$$name/bin/metastore" ./cmd/metastore; \
		for script in schematool metatool start-metastore; do ln -s metastore "$$stage/$$name/bin/$$script"; done; \
		GOOS=$${platform%-*} $(NOTICES) >"$$stage/$$name/THIRD-PARTY-NOTICES"; \
		cp -R README.md CHANGELOG.md docs conf "$$stage/$$name"; \
		tar -czf '$(DIST)'/"$$name.tar.gz" -C "$$stage" "$$name"; \
		archives="$$archives $$name.tar.gz"; \
	done; \
	cd '$(DIST)'; sha256sum $$archives >SHA256SUMS; cat SHA256SUMS

image: ## Build the container image metastore. Needs Docker.
	docker build --build-arg 'VERSION=$(VERSION)' --tag metastore .

test: ## Test on SQLite. Needs only Go.
	$(GO_TEST) ./...

test-all: ## Test on every database and file system, with real engines, and as packaged. See docs/architecture.md for what it needs.
	test/all
	test/dist
	test/image

soak: ## Inject faults under load on each database, and check that nothing is lost. Needs micromamba.
	$(GO_TEST) -tags soak -count=1 -v -parallel 3 -timeout 3h ./internal/soak -seed $(SEED) -kills $(KILLS)

fuzz: ## Run each fuzz target for five minutes.
	test/fuzz

bench: ## Time this server beside Hive's. Needs micromamba, JDK 17 and Python 3.
	test/bench

generate: ## Write the Go for the IDL.
	thrift/generate $(TOOLS)/thrift thrift

lint: ## Check the format and style of all code, and that the generated Go is current.
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt: $$unformatted"; exit 1; }
	go vet -tags hive,soak ./...
	go mod tidy -diff
	$(TOOLS)/golangci-lint run --build-tags hive,soak
	$(LINTERS)/shellcheck $(SCRIPTS)
	$(LINTERS)/ruff check test/workloads $(PYTHON_SCRIPTS)
	$(LINTERS)/mypy --strict --ignore-missing-imports --scripts-are-modules $(PYTHON_SCRIPTS)
	@fresh=$$(mktemp -d); trap 'rm -rf "$$fresh"' EXIT; thrift/generate $(TOOLS)/thrift "$$fresh" && \
		diff -rq "$$fresh/hms" thrift/hms && diff -rq "$$fresh/records" thrift/records

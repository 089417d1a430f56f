# The linters and the Thrift compiler are installed on first use, with micromamba.
TOOLS = $(shell test/lab/lab path tools)/bin
LINTERS = $(shell test/lab/lab path linters)/bin
SCRIPTS = .ci/run thrift/generate test/all test/bench test/servers.sh test/lab/lab test/lab/hdfs.sh test/clients/run test/sketches/record
PYTHON_SCRIPTS = test/workloads/run test/expressions/record

# The shared cache holds the paths of other checkouts. Once one is gone, its generated code counts as handwritten.
export GOLANGCI_LINT_CACHE = $(CURDIR)/.golangci_cache

.PHONY: run build test test-all bench generate lint

run: ## Serve on SQLite in this folder.
	go run ./cmd/metastore serve

build: ## Build bin/metastore, a static binary.
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o bin/metastore ./cmd/metastore

test: ## Test on SQLite. Needs only Go.
	go test ./...

test-all: ## Test on SQLite, PostgreSQL and MySQL, and with real engines. Needs micromamba, JDK 17 and Python 3.
	test/all

bench: ## Time this server beside Hive's. Needs the same.
	test/bench

generate: ## Write the Go for the IDL.
	thrift/generate $(TOOLS)/thrift thrift

lint: ## Check the format and style of all code, and that the generated Go is current.
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt: $$unformatted"; exit 1; }
	go vet -tags hive ./...
	go mod tidy -diff
	$(TOOLS)/golangci-lint run --build-tags hive
	$(LINTERS)/shellcheck $(SCRIPTS)
	$(LINTERS)/ruff check test/workloads $(PYTHON_SCRIPTS)
	$(LINTERS)/mypy --strict --ignore-missing-imports --scripts-are-modules $(PYTHON_SCRIPTS)
	@fresh=$$(mktemp -d); trap 'rm -rf "$$fresh"' EXIT; thrift/generate $(TOOLS)/thrift "$$fresh" && \
		diff -rq "$$fresh/hms" thrift/hms && diff -rq "$$fresh/records" thrift/records

name: test

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 * * 1" # New vulnerabilities and images appear without a commit.

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  module:
    strategy:
      fail-fast: false
      matrix:
        module: [mcpcore, engine-sqlite, engine-postgres, engine-mysql, engine-mssql, engine-oracle, server, e2e]
    uses: ./.github/workflows/module.yml
    with:
      module: ${{ matrix.module }}

  platforms:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-latest, windows-latest, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false # Tests compare files byte for byte.
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          cache-dependency-path: "*/go.sum"
      - if: runner.os == 'macOS'
        run: |
          brew install bash postgresql@18
          echo "PGBIN=$(brew --prefix postgresql@18)/bin" >>"$GITHUB_ENV"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y postgresql
      - run: .ci/platform native
      - run: go test ./mcpcore/... ./engine-sqlite/... ./server/...

  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          cache-dependency-path: "*/go.sum"
      - run: go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
      - run: go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
      - run: .ci/lint
      - name: Check the views, and drive them in a browser
        env:
          ANYDB_TEST_WEB_TOOLS: ${{ runner.temp }}/web
          ANYDB_TEST_CHROMIUM: google-chrome
          ANYDB_TEST_REQUIRE: chromium
        run: |
          .ci/install-web-tools "$ANYDB_TEST_WEB_TOOLS"
          .ci/lint-views
          go test ./e2e/views

  vulnerabilities:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          check-latest: true
          cache-dependency-path: "*/go.sum"
      - run: go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 ./server/cmd/any-db-mcp

  packaging:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          cache-dependency-path: "*/go.sum"
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: v2.11.2
          install-only: true
      - run: .ci/prove-release
      - run: .ci/prove-packages
      - run: docker build -f server/Dockerfile -t any-db-mcp .
      - run: docker run --rm any-db-mcp call --demo list_tables

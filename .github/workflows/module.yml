# Tests one module without go.work, once for each set of images that .github/images.json lists for it.
name: module

on:
  workflow_call:
    inputs:
      module:
        type: string
        required: true
      released:
        description: Take the siblings from their tags and not from the checkout
        type: boolean
        default: false

permissions:
  contents: read

env:
  MODULE: ${{ inputs.module }}

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      images: ${{ steps.read.outputs.images }}
    steps:
      - uses: actions/checkout@v5
      - id: read
        run: echo "images=$(jq -c '.[env.MODULE] // [{}]' .github/images.json)" >>"$GITHUB_OUTPUT"

  test:
    needs: plan
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        images: ${{ fromJSON(needs.plan.outputs.images) }}
    env:
      ANYDB_TEST_DOCKER: "1"
      ANYDB_TEST_POSTGRES_IMAGE: ${{ matrix.images.postgres }}
      ANYDB_TEST_MYSQL_IMAGE: ${{ matrix.images.mysql }}
      ANYDB_TEST_MARIADB_IMAGE: ${{ matrix.images.mariadb }}
      ANYDB_TEST_MSSQL_IMAGE: ${{ matrix.images.mssql }}
      ANYDB_TEST_MSSQL_COLLATION: ${{ matrix.images.collation }}
      ANYDB_TEST_ORACLE_IMAGE: ${{ matrix.images.oracle }}
      RELEASED: ${{ inputs.released && '--released' || '' }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          cache-dependency-path: ${{ inputs.module }}/go.sum
      - run: .ci/test-module ${RELEASED:+"$RELEASED"} "$MODULE" -race -timeout 30m

name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          # Compressing LanceDB's addon takes a minute.
          path: .tools/lancedb
          key: lancedb-${{ hashFiles('bun.lock', 'scripts/lib/lancedb.ts') }}
      - run: .ci/run

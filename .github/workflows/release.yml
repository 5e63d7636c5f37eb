name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    uses: ./.github/workflows/ci.yml

  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: The tag must name the version in package.json
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version package.json)"
      - run: scripts/release
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/release
          compression-level: 0

  try:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x64, runner: ubuntu-24.04 }
          - { target: linux-arm64, runner: ubuntu-24.04-arm }
          - { target: darwin-arm64, runner: macos-15 }
          - { target: windows-x64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    env:
      TARGET: ${{ matrix.target }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: dist
      - name: Unpack the archive
        working-directory: dist
        run: if [ "$TARGET" = windows-x64 ]; then unzip -q ./*.zip; else tar -xzf ./*"$TARGET".tar.gz; fi
      # Apple silicon kills an executable whose signature does not match, and this one was signed on Linux.
      - name: Verify the macOS signature
        if: runner.os == 'macOS'
        run: codesign --verify --strict --verbose=2 dist/ultragit-*/bin/ultragit
      - name: Run the executable on its own platform
        run: |
          PATH="$PWD/dist/ultragit-${GITHUB_REF_NAME#v}-$TARGET/bin:$PATH"
          ultragit history src/cli/run.ts runCli
          git ultragit callers src/cli/run.ts runCli
          ultragit search completion

  publish:
    needs: [check, try]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*

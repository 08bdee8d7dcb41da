name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    # Debian, as Ubuntu's Chromium is a snap. One test makes a network namespace.
    container:
      image: rust:1.95-bookworm
      options: --cap-add SYS_ADMIN --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install --profile minimal --component rustfmt,clippy "$RUSTUP_TOOLCHAIN"
      - run: .ci/run

  build:
    if: github.ref_type == 'tag'
    needs: test
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, target: x86_64-unknown-linux-musl}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      SOURCE_URL: ${{ github.server_url }}/${{ github.repository }}
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install -y buildah jq musl-tools
      - run: rustup toolchain install --profile minimal --target "$TARGET" "$RUSTUP_TOOLCHAIN"
      - uses: azure/setup-helm@v4
      - run: TARGET_CC=musl-gcc scripts/release dist
      - name: The tag is the crate's version
        run: ls "dist/openshift-upgrade-exporter-${GITHUB_REF_NAME#v}-manifests.tar.gz"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum openshift-upgrade-exporter-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes ./*

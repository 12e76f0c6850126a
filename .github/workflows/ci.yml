name: CI

on:
  push:
    branches: [main]
  pull_request:
  # Advisories and new versions of dependencies arrive without a commit.
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: 0
  CARGO_TERM_COLOR: always

jobs:
  lint:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - uses: Swatinem/rust-cache@v2
      - uses: taiki-e/install-action@v2
        with:
          tool: cargo-deny@0.19.0,cargo-machete@0.9.1
      - run: cargo xtask lint --all

  advisories:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: taiki-e/install-action@v2
        with:
          tool: cargo-deny
      - run: cargo deny --locked check advisories

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - uses: Swatinem/rust-cache@v2
      - if: runner.os == 'Linux'
        uses: ./.github/actions/perf
      - if: runner.os == 'Linux'
        uses: ./.github/actions/peers
      - run: cargo test --locked --workspace

  cross:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: Install the toolchains
        run: |
          rustup update stable
          rustup toolchain install 1.89 --profile minimal
          rustup target add aarch64-unknown-linux-gnu wasm32-wasip1 thumbv7em-none-eabihf \
            x86_64-pc-windows-msvc x86_64-apple-darwin aarch64-linux-android aarch64-apple-ios
      - uses: Swatinem/rust-cache@v2
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: ./.github/actions/perf
      - run: sudo apt-get install -y qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
      - run: cargo xtask cross

  outside:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - uses: ./.github/actions/peers
      - run: cargo xtask outside

  live:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - uses: Swatinem/rust-cache@v2
      - uses: ./.github/actions/peers
      - run: cargo test --locked --release --package inferkit-benches --package inferkit-demo --all-features

# Runs every test and check, and builds the reader as a static site that works in any folder of any host.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      # Fixed, because each release of clippy has new lints.
      RUSTUP_TOOLCHAIN: 1.95.0
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
          cache-dependency-path: "**/package-lock.json"

      # The tests install Node 22 with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none

      - name: Install Rust
        run: >-
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          --component clippy,rustfmt --target wasm32-unknown-unknown

      # The scripts install browsers only as root. Chromium is on the runner, and Ubuntu itself has no Firefox ESR.
      - name: Install Firefox ESR and WebKitGTK
        run: |
          sudo add-apt-repository --yes ppa:mozillateam/ppa
          sudo apt-get install --yes --no-install-recommends firefox-esr libwebkit2gtk-4.1-0 xvfb xdotool

      # Tools, models, compiled dependencies and the wasm modules. A cache is saved only under a new key.
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/purrsist
            ~/.cargo/registry
          key: purrsist-${{ env.RUSTUP_TOOLCHAIN }}-${{ hashFiles('Cargo.lock', '**/package-lock.json', 'crate/**') }}
          restore-keys: purrsist-${{ env.RUSTUP_TOOLCHAIN }}-

      - run: .ci/run

      - name: Build the reader
        run: npm run build && npx vite build www

      - uses: actions/upload-artifact@v4
        with:
          name: reader
          path: www/dist
          if-no-files-found: error

      - name: Try the package in Next.js, webpack, wrangler and from a git URL
        run: npm test -- package

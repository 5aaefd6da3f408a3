name: Test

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
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        # The oldest and the newest that "engines" in package.json allows.
        node: ["20.19.0", latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - name: Install what the tests drive, on Linux
        if: runner.os == 'Linux'
        run: sudo apt-get update -qq && sudo apt-get install -y -qq dbus fish lsof tmux zsh zstd
      - name: Install what the tests drive, on macOS
        if: runner.os == 'macOS'
        run: brew install fish tmux zstd
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - run: npm test
      - name: Really install the launchd agents
        if: ${{ !cancelled() && runner.os == 'macOS' }}
        run: npm run test:launchd
        env:
          AGENTCRON_TEST_LAUNCHD: "1"

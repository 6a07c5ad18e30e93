name: Packages

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    container:
      image: debian:12
      # The test of the packages installs them in a root of its own.
      options: --privileged
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: ./run test
      - run: ./run cross
      - run: ./run package --test
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: build/packages/fibra*
          if-no-files-found: error

  others:
    name: ${{ matrix.system }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: windows
            runner: windows-2022
            # This runner has only OpenGL 1.1, in which the window cannot draw.
            tests: --exclude-regex window_test
          - system: macos
            runner: macos-15
            tests: ""
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: ./run test ${{ matrix.tests }}
      - run: ./run package
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: build/packages/fibra*
          if-no-files-found: error

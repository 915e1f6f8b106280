# On a tag such as v1.2.0: tests and builds on each system, and puts the downloads in a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test-linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: .ci/run

  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-2025, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install uv
      - run: uv run --locked pytest -n 2

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The app needs a C library as new as that of the system that built it, hence Debian 12.
          - { runner: ubuntu-24.04, container: "python:3.13-bookworm", target: x86_64-manylinux_2_36 }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 30
    env:
      # With the target, this keeps uv from taking NumPy's and SciPy's wheels for macOS 14.
      MACOSX_DEPLOYMENT_TARGET: "13.0"
    steps:
      - uses: actions/checkout@v5
      - if: matrix.container
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends binutils libegl1 libgl1 libglib2.0-0 libdbus-1-3 \
            libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0
      - if: ${{ !matrix.container }}
        uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install uv
      - name: Build the app and check it
        run: >
          uv run --locked --isolated --no-dev --group app --python-platform ${{ matrix.target }}
          python -m resources.app
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist/SpamLens-*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [test-linux, test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "SpamLens $GITHUB_REF_NAME" SpamLens-*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

# Builds the archive for each system, and the packages. For a tag such as v0.2.0, it drafts a release of them.
name: release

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
  web:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: The tag is the version
        if: github.ref_type == 'tag'
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup update stable && rustup target add wasm32-unknown-unknown
      - run: tools/web.sh
      - run: tools/packages.py --only npm
      - run: cp target/petriplot.{html,vsix} target/dist
      - uses: actions/upload-artifact@v4
        with:
          name: release-web
          path: target/dist
          if-no-files-found: error

  archive:
    needs: web
    strategy:
      fail-fast: false
      matrix:
        # An older Linux, since a build needs a glibc as new as the one that it was made with.
        system: [windows-2022, macos-15, macos-15-intel, ubuntu-22.04, ubuntu-22.04-arm]
    runs-on: ${{ matrix.system }}
    env:
      # So that players need no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -Ctarget-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v5
        with:
          name: release-web
          path: web
      - run: rustup update stable
      - run: WEB=web tools/release.sh
      - name: Do the main job with the archive's program
        run: tools/main-job.sh "$PWD"/target/dist/petriplot-*/bin/petriplot* >main-job.txt
      - uses: actions/upload-artifact@v4
        with:
          name: release-${{ matrix.system }}
          path: |
            target/dist/*.tar.gz
            target/dist/*.zip
          if-no-files-found: error
      - run: mkdir built && cp main-job.txt target/dist/petriplot-*/lib/* built
      - uses: actions/upload-artifact@v4
        with:
          name: built-${{ matrix.system }}
          path: built

  packages:
    needs: archive
    # For `lipo`.
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v5
        with:
          pattern: built-*
      - name: Every system gave the same results
        run: for job in built-*/main-job.txt; do diff -u built-ubuntu-22.04/main-job.txt "$job"; done
      - run: lipo -create built-macos-*/libpetriplot.dylib -output libpetriplot.dylib
      - run: >
          tools/packages.py --only unity --library built-windows-2022/petriplot.dll
          --library libpetriplot.dylib --library built-ubuntu-22.04/libpetriplot.so
      - run: rustup update stable && tools/packages.py --only bevy
      - uses: actions/upload-artifact@v4
        with:
          name: release-packages
          path: target/dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: packages
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: release-*
          merge-multiple: true
      - run: sha256sum -- * >"$RUNNER_TEMP/SHA256SUMS"
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." -- * "$RUNNER_TEMP/SHA256SUMS"
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

# Tests on the systems that .ci/run can only imitate, and attaches the archives to a tag's release.
name: Systems

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    env:
      CGO_ENABLED: "1"
      CGO_CFLAGS: -O0
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - name: Build with the window, and run a command
        run: go run . diagnose testdata/traces/late-sender.prv
      - run: go vet ./...
      - run: go test -short ./...

  archives:
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The version comes from the tag.
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - run: sudo apt-get update && sudo apt-get install --yes clang gcc-mingw-w64-x86-64-win32
      - run: go run ./internal/dev/release
      - uses: actions/upload-artifact@v4
        with:
          name: archives
          path: dist/prvlens-*

  app:
    if: github.ref_type == 'tag'
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - run: go run ./internal/dev/release -app
      # macOS calls a downloaded bundle damaged unless it is sealed. This seal needs no certificate.
      - name: Seal the bundles
        run: |
          for archive in dist/*-app.zip; do
            folder=$(mktemp -d)
            ditto -x -k "$archive" "$folder"
            codesign --force --sign - "$folder/prvlens.app"
            codesign --verify --strict "$folder/prvlens.app"
            rm "$archive"
            ditto -c -k --keepParent "$folder/prvlens.app" "$archive"
          done
      - name: Run the bundle of this processor
        run: |
          ditto -x -k dist/*-"$(go env GOARCH)"-app.zip "$RUNNER_TEMP"
          "$RUNNER_TEMP/prvlens.app/Contents/MacOS/prvlens" info testdata/traces/late-sender.prv
      - uses: actions/upload-artifact@v4
        with:
          name: app
          path: dist/prvlens-*

  release:
    needs: [test, archives, app]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum prvlens-* > SHA256SUMS
      - name: Attach the archives to the tag
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" --clobber prvlens-* SHA256SUMS

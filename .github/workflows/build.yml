name: Build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      # ThreadSanitizer needs address randomisation turned off, which the default profile forbids.
      options: --init --security-opt seccomp=unconfined
    timeout-minutes: 45
    steps:
      - name: Install Git, which the checks list files with
        run: |
          apt-get update -qq
          apt-get install -qqy --no-install-recommends ca-certificates git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - run: .ci/run

  windows:
    runs-on: windows-2025
    timeout-minutes: 45
    defaults:
      run:
        shell: msys2 {0}
    steps:
      - uses: actions/checkout@v4
      - uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          update: true
      - run: ./run package
      - name: Start both programs without MSYS2
        shell: pwsh
        run: |
          $env:PATH = "$env:SystemRoot\System32"
          foreach ($name in 'keyglass', 'keyglass-server') {
            $run = Start-Process "build\package\Keyglass\bin\$name.exe" '--version' -Wait -PassThru -NoNewWindow
            if ($run.ExitCode -ne 0) { throw "$name ended with $($run.ExitCode)" }
          }
      - uses: actions/upload-artifact@v4
        with:
          name: keyglass-windows
          path: build/package
      - run: ./run test

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: ./run package
      - name: Start both programs, and see that they load nothing from Homebrew
        run: |
          codesign --verify --strict build/package/Keyglass.app
          for name in keyglass keyglass-server; do
            DYLD_PRINT_LIBRARIES=1 "build/package/Keyglass.app/Contents/MacOS/$name" --version 2> loaded.txt
            if grep "$(brew --prefix)" loaded.txt; then exit 1; fi
          done
      # An artifact would lose the files' modes.
      - run: ditto -c -k --keepParent build/package/Keyglass.app Keyglass.zip
      - uses: actions/upload-artifact@v4
        with:
          name: keyglass-macos
          path: Keyglass.zip
      - run: ./run test

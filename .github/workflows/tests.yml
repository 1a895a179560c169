# The README's test command, on the three systems that users have.
name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-latest
            chromium: /usr/bin/google-chrome
            firefox: /usr/bin/firefox
          - os: windows-latest
            chromium: C:\Program Files\Google\Chrome\Application\chrome.exe
            firefox: C:\Program Files\Mozilla Firefox\firefox.exe
          - os: macos-latest
            chromium: /Applications/Google Chrome.app/Contents/MacOS/Google Chrome
            firefox: /Applications/Firefox.app/Contents/MacOS/firefox
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      INK_CHROMIUM: ${{ matrix.chromium }}
      INK_FIREFOX: ${{ matrix.firefox }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python scripts/quickstart.py test

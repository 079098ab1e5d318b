# Written by: gitmem init --install-from __URL__@__REVISION__
# It needs the setting "Allow GitHub Actions to create and approve pull requests", or a bot's token.
name: gitmem upkeep

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions: {}

concurrency:
  group: gitmem-upkeep

jobs:
  upkeep:
    name: Propose to retire what is expired or broken
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write # to push the proposal's branch
      pull-requests: write # to open its pull request
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - __GITMEM__
        with:
          command: upkeep

# Written by: gitmem init --install-from __URL__@__REVISION__
name: gitmem

# No path filter: a required check that never starts stays pending for ever.
on:
  pull_request:
  merge_group:
  push:
    branches: [__BRANCH__]

permissions:
  contents: read

jobs:
  gitmem:
    name: gitmem
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - __GITMEM__

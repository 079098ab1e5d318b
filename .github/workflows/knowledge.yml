name: knowledge

# No path filter: a change to the code can break a learning too.
on:
  pull_request:
  merge_group:
  push:
    branches: [main]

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
      - name: Check what the change would publish
        uses: ./ # zizmor: ignore[self-repository] act and actionlint do not know $/ yet
      - name: Verify every assertion
        if: ${{ !cancelled() }}
        uses: ./ # zizmor: ignore[self-repository] act and actionlint do not know $/ yet
        with:
          command: verify

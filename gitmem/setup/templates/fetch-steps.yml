      - name: Fetch gitmem
        env:
          URL: "__URL__"
          REVISION: "__REVISION__"
        run: |
          rm -rf .gitmem-action
          git init --quiet .gitmem-action
          git -C .gitmem-action fetch --quiet --depth=1 -- "$URL" "$REVISION"
          git -C .gitmem-action checkout --quiet FETCH_HEAD
      - uses: ./.gitmem-action # zizmor: ignore[self-repository] it is not in this repository

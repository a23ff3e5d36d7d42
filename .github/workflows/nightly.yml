name: nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read
concurrency: nightly
jobs:
  seed: # taken once, so that shards which start on both sides of midnight agree
    runs-on: ubuntu-latest
    outputs:
      date: ${{ steps.date.outputs.date }}
    steps:
      - id: date
        run: echo "date=$(date -u +%Y%m%d)" >> "$GITHUB_OUTPUT"

  shard:
    needs: seed
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install nox uv
      - run: nox -s nightly -- --shard "$SHARD/4" --seed "$SEED" --out "shards/$SHARD"
        continue-on-error: true # the merged run gives the verdict
        env:
          SHARD: ${{ matrix.shard }}
          SEED: ${{ needs.seed.outputs.date }}
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: shards/${{ matrix.shard }}

  report:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install nox uv
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
      - uses: actions/cache/restore@v6
        with:
          path: reports/nightly
          key: nightly-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nightly-
      - id: merge
        run: nox -s nightly -- shards/* --out site
        continue-on-error: true
      # One run is enough to keep: it carries earlier rows for each backend that did not start.
      - name: Write the summary, and keep a finished run as the next baseline
        run: |
          cat site/summary.md >> "$GITHUB_STEP_SUMMARY"
          if [ ! -e site/changes.json ]; then
            echo "::warning::There is no earlier night, so nothing was compared."
            printf '\nThere is no earlier night, so nothing was compared.\n' >> "$GITHUB_STEP_SUMMARY"
          fi
          if python -c 'import json; exit(json.load(open("site/run.json"))["interruption"] != "")'; then
            rm -rf reports/nightly
            mkdir -p reports/nightly
            cp -r site reports/nightly/last
          fi
          cp site/report.html site/index.html
      - uses: actions/cache/save@v6
        with:
          path: reports/nightly
          key: nightly-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - id: pages
        uses: actions/deploy-pages@v5
      - name: Fail on a regression, an unexcused failure or an incomplete cell
        if: steps.merge.outcome != 'success'
        run: exit 1

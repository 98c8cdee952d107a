# .github/workflows/ui-tests.yml: a matrix of workers tests, and one job heals for them all.
name: UI tests
on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # The branch itself rather than a merge commit, so that the fixes apply to it.
  COMMIT: ${{ github.event.pull_request.head.sha || github.sha }}

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ env.COMMIT }}
      - run: npm ci && npx playwright install --with-deps chromium
      - uses: YOUR-ORG/locmend@main # your copy of locmend's repository
        with:
          command: npx playwright test --shard=${{ matrix.shard }}/${{ strategy.job-total }}
          shard: ${{ matrix.shard }}

  # It runs after green builds too, to keep their baselines.
  heal:
    needs: test
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    # One job a branch at a time, so that each finds the pull request and the cache of the one before.
    concurrency:
      group: locmend-${{ github.workflow }}-${{ github.head_ref || github.ref_name }}
      cancel-in-progress: false
    permissions:
      contents: write
      pull-requests: write
      issues: write
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ env.COMMIT }}
      - if: needs.test.result == 'failure'
        run: npm ci && npx playwright install --with-deps chromium
      # Unless the suite starts the application, set `setup_command` and `ready_url` in locmend.toml.
      - uses: YOUR-ORG/locmend@main
        with:
          merge-shards: true
          mode: dry-run # pull-request, once you trust it
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }} # optional

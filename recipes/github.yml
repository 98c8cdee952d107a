# .github/workflows/ui-tests.yml: one job that tests, and heals while the application is still up.
name: UI tests
on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: write
  pull-requests: write
  issues: write

jobs:
  test:
    runs-on: ubuntu-latest
    # One job a branch at a time, so that each finds the pull request and the cache of the one before.
    concurrency:
      group: locmend-${{ github.workflow }}-${{ github.head_ref || github.ref_name }}
      cancel-in-progress: false
    steps:
      - uses: actions/checkout@v7
        with:
          # The branch itself rather than a merge commit, so that the fixes apply to it.
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
      - run: npm ci && npx playwright install --with-deps chromium
      - uses: YOUR-ORG/locmend@main # your copy of locmend's repository
        with:
          command: npx playwright test
          mode: dry-run # pull-request, once you trust it
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }} # optional
          SLACK_WEBHOOK_URL: ${{ secrets.SLACK_WEBHOOK_URL }} # optional

name: locmend
description: Runs your UI tests, keeps baselines from those that pass, and heals broken locators in one pull request
branding:
  icon: crosshair
  color: green

inputs:
  command:
    description: Your test command, run by bash. Leave it out to heal what is already queued
    default: ''
  mode:
    description: '`pull-request`, `dry-run` (all the work, and no change), or `record` (no healing)'
    default: pull-request
  working-directory:
    description: The suite's folder
    default: .
  shard:
    description: This job's name among the shards of a build. A shard only tests, and uploads what it recorded
    default: ''
  merge-shards:
    description: '`true` in the job that follows the shards'
    default: 'false'
  name:
    description: Names the cache and the artifacts. Give each suite of a workflow its own
    default: locmend
  token:
    description: Pushes the branch, and opens pull requests and issues
    default: ${{ github.token }}

outputs:
  pull-request:
    description: The pull request's address, if one was opened or updated
    value: ${{ steps.heal.outputs.pull-request }}
  fixes:
    description: How many locators were healed. Empty if nothing was queued
    value: ${{ steps.heal.outputs.fixes }}
  questions:
    description: How many edits wait for a person to accept them. Empty if nothing was queued
    value: ${{ steps.heal.outputs.questions }}
  needs-review:
    description: How many tests were left for a person. Empty if nothing was queued
    value: ${{ steps.heal.outputs.needs-review }}
  report:
    description: The HTML report's path
    value: ${{ steps.heal.outputs.report }}

runs:
  using: composite
  steps:
    - id: prepare
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action" prepare
      env:
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE_SHARDS: ${{ inputs.merge-shards }}

    - id: binary
      if: steps.prepare.outputs.binary-key != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/locmend/bin
        key: ${{ steps.prepare.outputs.binary-key }}
    - if: steps.prepare.outputs.binary-key != ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action" install
    # Saved here, since a job that ends red saves no cache by itself.
    - if: steps.prepare.outputs.binary-key != '' && steps.binary.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/locmend/bin
        key: ${{ steps.prepare.outputs.binary-key }}

    - if: inputs.shard == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ inputs.working-directory }}/.locmend/locmend.db
        key: ${{ inputs.name }}/baselines/${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ inputs.name }}/baselines/
    - if: inputs.merge-shards == 'true' && steps.prepare.outputs.is-enterprise-server != 'true'
      uses: actions/download-artifact@v8
      with:
        pattern: ${{ inputs.name }}-shard-*
        path: ${{ runner.temp }}/${{ inputs.name }}-shards
    - if: inputs.merge-shards == 'true' && steps.prepare.outputs.is-enterprise-server == 'true'
      uses: ./.locmend/actions/download
      with:
        name: ${{ inputs.name }}-shards
        path: ${{ runner.temp }}/${{ inputs.name }}-shards

    - id: record
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action" record
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE_SHARDS: ${{ inputs.merge-shards }}
        INPUT_MODE: ${{ inputs.mode }}
        SHARDS: ${{ runner.temp }}/${{ inputs.name }}-shards
        GITHUB_TOKEN: ${{ inputs.token }}

    - if: inputs.shard != '' && steps.prepare.outputs.is-enterprise-server != 'true'
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.name }}-shard-${{ inputs.shard }}
        path: ${{ runner.temp }}/${{ inputs.name }}-shards/${{ inputs.shard }}
        include-hidden-files: true
        if-no-files-found: ignore
        overwrite: true
        retention-days: 3
    # There, uploads under one name add up.
    - if: inputs.shard != '' && steps.prepare.outputs.is-enterprise-server == 'true'
      uses: ./.locmend/actions/upload
      with:
        name: ${{ inputs.name }}-shards
        path: ${{ runner.temp }}/${{ inputs.name }}-shards

    - id: heal
      if: inputs.shard == '' && inputs.mode != 'record'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action" heal
      env:
        INPUT_MODE: ${{ inputs.mode }}
        GITHUB_TOKEN: ${{ inputs.token }}
    # After heal, and whatever came of it: its spending, outcomes and unsent messages are in the same file.
    - id: store
      if: ${{ always() && inputs.shard == '' && steps.record.outcome != 'skipped' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action" store
    - if: ${{ always() && steps.store.outputs.has-store == 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ inputs.working-directory }}/.locmend/locmend.db
        key: ${{ inputs.name }}/baselines/${{ github.run_id }}-${{ github.run_attempt }}
    - if: ${{ !cancelled() && steps.heal.outputs.report != '' && steps.prepare.outputs.is-enterprise-server != 'true' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.name }}-report
        path: ${{ steps.heal.outputs.report }}
        include-hidden-files: true
        overwrite: true
    - if: ${{ !cancelled() && steps.heal.outputs.report != '' && steps.prepare.outputs.is-enterprise-server == 'true' }}
      uses: ./.locmend/actions/upload
      with:
        name: ${{ inputs.name }}-report
        path: ${{ steps.heal.outputs.report }}

    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action" finish
      env:
        TEST_STATUS: ${{ steps.record.outputs.test-status }}

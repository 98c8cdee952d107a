# .gitlab-ci.yml: shards test, and one job heals for them all.
# Set GITLAB_TOKEN, a project token with the scopes api and write_repository, as a masked CI/CD variable.
stages: [test, heal]

default:
  image: $CI_REGISTRY_IMAGE/ui-tests # your test image with locmend added: see its Dockerfile

ui-tests:
  stage: test
  parallel: 4
  script:
    - npm ci
    - locmend run --shard "shards/$CI_NODE_INDEX" -- npx playwright test --shard="$CI_NODE_INDEX/$CI_NODE_TOTAL"
  artifacts:
    when: always
    expire_in: 3 days
    paths: [shards/]

# It runs after green builds too, to keep their baselines.
# Unless the suite starts the application, set `setup_command` and `ready_url` in locmend.toml.
heal:
  stage: heal
  when: always
  # One job a branch at a time, so that each finds the merge request and the cache of the one before.
  resource_group: locmend-$CI_COMMIT_REF_SLUG
  cache:
    key: locmend-$CI_COMMIT_REF_SLUG
    fallback_keys: [locmend-$CI_DEFAULT_BRANCH]
    paths: [.locmend/locmend.db]
    # Otherwise a feature branch could not read the default branch's.
    unprotect: true
    when: always
  variables:
    LOCMEND_DEFAULT_BRANCH: $CI_DEFAULT_BRANCH
  script:
    - mkdir -p shards
    - locmend merge shards
    - if [ -d queue ]; then npm ci; fi
    - locmend heal --dry-run # remove the flag once you trust it
  artifacts:
    when: always
    paths: [.locmend/batches/]

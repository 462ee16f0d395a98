version: 1
base_branch: release/main
setup: npm ci
after_checkout:
  - npm run codegen
  - echo café
validate:
  test: npm test
  lint:
    command: npm run lint
    advisory: true
    timeout_minutes: 5
test_inventory: npm run list-tests
require_failing_test: true
protected_paths:
  - infra
  - "*.sql"
components:
  api:
    path: services/api
    validate:
      test: go test ./...
    guidelines: [docs/go.md]
    docs: [docs/api/*]
    risk: high
docs:
  constraints: [docs/adr/*]
  architecture: [docs/design.md]
  guidelines: [CONTRIBUTING.md]
merge_policy: auto
reviewers: [ana, bo]
review_mode: blocking
preflight:
  enabled: false
planner_stage: true
plan_approval: always
split_to_todo: false
repair_max_attempts: 0
review_repair_max_attempts: 2
suppression_repair_max_attempts: 3
recovery_max_attempts: 4
effort_budget_turns: 1200
max_cost_usd: 7.5
max_diff_lines: 2500
max_touched_components: 2
post_merge_deploy:
  workflow: deploy.yml
  env: staging
  timeout_minutes: 15
environments:
  staging:
    health_url: https://s.example.com/up
    version_url: https://s.example.com/v
  prod:
    deploy_ref: production
    url: https://example.com
    timeout_minutes: 45
promote: [staging, prod]
prod_tag_prefix: shop-v
prod_approvers: [ana]

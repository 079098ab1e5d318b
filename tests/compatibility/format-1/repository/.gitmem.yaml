format: 1
directory: knowledge
branch_prefix: memory/
max_open_proposals: 20
reviewers: [acme/platform]
run_push_hooks: false
broken_assertions: error
allow_mcp_override: true
default_scope: project
secrets: {allow: [not-a-real-key]}
sources:
  - {name: org, url: "../absent.git"}

# gitmem's policy. It takes effect once it is merged into the published branch.
format: 1
directory: knowledge
branch_prefix: gitmem/
max_open_proposals: 50
reviewers: []
# Make it error to fail a pull request whose code breaks a learning's assertion.
broken_assertions: warning

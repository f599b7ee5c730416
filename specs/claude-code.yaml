# yaml-language-server: $schema=./reconcile.schema.json
# Claude Code under remote control, with a GPU on demand through `reconcile exec`.
# Run `claude` once in the folder first: it waits at its login and trust prompts.

allocations:
  claude-gpu:
    mode: on-demand
    intent: eval # 1 GPU, 8 CPUs, 64G, 4h

workers:
  claude:
    command: [claude, remote-control, --name, cluster, --spawn=same-dir]
    dir: ~/src/project # put your own here
    stopGrace: 30s

# yaml-language-server: $schema=./reconcile.schema.json
# One GPU allocation and three workers, kept alive: reconcile --watch -f specs/cursor-agent.yaml

allocations:
  cursor-agent: # the Slurm job's name
    mode: always # renewed before its time limit, and replaced if it is lost
    gpus: 1 # of any type; add gpuTypes, cpus, memory, partition or account as your site needs
    time: 1h

workers:
  heartbeat: # runs in tmux, and is restarted when it exits
    command: while true; do echo "$RECONCILE_WORKER is alive at $(date)"; sleep 30; done
    replicas: 3 # heartbeat, heartbeat-2, heartbeat-3

# yaml-language-server: $schema=./reconcile.schema.json
# A CPU job that tries the free partitions first, and pays only after 20 minutes in the queue.
# Put in your site's partitions and account, then see the ranking with: reconcile lanes

allocations:
  build:
    mode: on-demand
    intent: cpu-mid # 8 CPUs, 16G, 8h, no GPU
    releaseAfterIdle: 15m
    paidAfter: 20m
    lanes:
      - { name: shared, partition: spare }
      - { name: scavenger, partition: preempt }
      - { name: billed, partition: cpu, account: grant, paid: true }

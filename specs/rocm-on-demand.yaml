# yaml-language-server: $schema=./reconcile.schema.json
# One AMD GPU for builds and tests. Nothing is held until: reconcile exec -- make test

allocations:
  cursor-agent:
    mode: on-demand
    gpus: 1
    gpuTypes: # the first with a free GPU is taken
      - gfx942-mi300x
      - gfx942-mi308x
      - gfx942-mi300a
      - gfx942-mi325x
      - gfx950-mi350x
      - gfx950-mi355x
    cpus: 32
    memory: 1T
    time: 12h

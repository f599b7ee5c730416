# yaml-language-server: $schema=./reconcile.schema.json
# A Cursor worker for each of two repositories, on the login node. In chat: worker=slurm-rocm-systems
# Their builds and tests go through `reconcile exec`, and share one allocation.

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

workers:
  rocm-systems:
    cursor: true
    repo:
      url: https://github.com/ROCm/rocm-systems.git
      branch: develop
  quasar:
    cursor: true
    repo:
      url: https://github.com/your-org/quasar.git # put your own here

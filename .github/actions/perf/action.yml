name: perf
description: Installs perf and lets it record, since its tests may not be skipped in CI

runs:
  using: composite
  steps:
    - shell: bash
      run: |
        sudo apt-get update
        sudo apt-get install -y "linux-tools-$(uname -r)"
        sudo sysctl kernel.perf_event_paranoid=-1

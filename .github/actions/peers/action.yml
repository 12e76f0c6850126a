name: peers
description: Installs llama.cpp and the Python packages, since the tests that use them may not be skipped in CI

runs:
  using: composite
  steps:
    - uses: mamba-org/setup-micromamba@v3
    - shell: bash
      run: |
        micromamba create --yes --quiet --prefix "$RUNNER_TEMP/llama" --channel conda-forge \
          'llama.cpp=9222=cpu*' nlohmann_json
        python3 -m venv "$RUNNER_TEMP/python"
        "$RUNNER_TEMP/python/bin/pip" install --quiet --requirement .ci/requirements.txt
        echo "LLAMA_CPP_LIB=$RUNNER_TEMP/llama/lib/libllama.so" >>"$GITHUB_ENV"
        echo "INFERKIT_PYTHON=$RUNNER_TEMP/python/bin/python" >>"$GITHUB_ENV"

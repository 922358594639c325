name: catalog

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

jobs:
  update:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install -e .
      - name: Ask the newest nvcc and NVRTC
        run: |
          pip install --target "$RUNNER_TEMP/cuda" nvidia-cuda-nvcc nvidia-cuda-nvrtc
          python -m tools.updaters.toolkits "$RUNNER_TEMP"/cuda/nvidia/cu*
      - name: Keep what earlier runs have read
        uses: actions/cache@v4
        with:
          path: ~/.cache/imagegen
          key: wheels-${{ github.run_id }}
          restore-keys: wheels-
      - name: Measure the packages' new releases
        # One package that cannot be read should not hold back the others.
        run: python -m tools.updaters.packages || echo "::warning::Some packages could not be measured."
      - name: Read the frameworks' newest wheels
        run: |
          pip download --no-deps --dest "$RUNNER_TEMP/wheels" torch tensorflow \
            jax-cuda{12,13}-{pjrt,plugin} cupy-cuda{12,13}x
          python -m tools.updaters.wheels "$RUNNER_TEMP"/wheels/*.whl
      - name: Read the registries
        run: |
          python -m tools.updaters.timeline
          python -m tools.updaters.limits
          python -m tools.updaters.pythons
          python -m tools.updaters.removed.keywords
          python -m tools.updaters.images \
            --cuda nvidia/cuda --pytorch pytorch/pytorch --ngc nvcr.io/nvidia/pytorch
      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          [ -z "$(git status --porcelain)" ] && exit
          python3 tools/dev.py regenerate
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git switch --create "catalog-$GITHUB_RUN_ID"
          git add --all
          git commit --message "Update the catalog"
          git push origin HEAD
          gh pr create --fill --body "From the updaters. See docs/catalog.md for what is kept by hand."

# Copy to .github/workflows/label-noise.yml.
# CI only compares: record with `pytest --labnoise-update` on your machine, and commit baselines/.
name: Label noise

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
          cache: pip
      # Your own pinned requirements, with labnoise among them.
      - run: python -m pip install -r requirements.txt pytest pytest-xdist
      # Keep a setting's seeds in one job: the check for a consistent shift needs them together.
      # labnoise adds its summary to the job's page, and annotates the pull request on a failure.
      - run: python -m pytest -n auto --tb=short --junitxml=label-noise.xml
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: label-noise
          path: label-noise.xml

# What builds the conda package, and checks the workflow that releases it.
name: gamma-atlas-packaging
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rattler-build
  - actionlint

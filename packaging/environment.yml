# What packaging/check needs to build the package.
name: gamma-atlas-packaging
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rattler-build

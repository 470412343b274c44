# A tag such as v1.4.0 makes a draft release with the wheel, the archive and the conda package.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: The tag is the program's version
        run: test "$(./run --version)" = "gamma-atlas ${GITHUB_REF_NAME#v}"
      - name: Build the packages
        run: ./run package
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: >-
          gh release create "$GITHUB_REF_NAME" --draft --notes-file CHANGELOG.md
          build/package/*.whl build/package/*.tar.gz build/package/linux-64/*.conda

# ./run package builds this with rattler-build. The pins follow environment.yml.
context:
  version: 1.4.0

package:
  name: gamma-atlas
  version: ${{ version }}

source:
  path: ..

build:
  number: 0
  script:
    - >-
      cmake $CMAKE_ARGS -S . -B package-build -G Ninja -DCMAKE_BUILD_TYPE=Release
      "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG" -DCMAKE_PREFIX_PATH="$PREFIX"
      -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib
      -DGAMMA_ATLAS_TESTS=OFF -DGAMMA_ATLAS_QUICK_BUILD=ON
    - cmake --build package-build --parallel "$CPU_COUNT"
    - cmake --install package-build

requirements:
  build:
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake 4.*
    - ninja
    - pkg-config
  host:
    - libtorch 2.13.* cpu_mkl*
    - qt6-main 6.11.*
    - qt6-charts 6.11.*
    - libgl-devel
    - eigen 5.*
    - onednn 3.* omp*
    - libhwy 1.*
    - libboost-headers 1.91.*
    - cli11 2.*
    - pcre2 10.*
    - libutf8proc 2.*
    - libsentencepiece 0.2.*
    - libzip 1.*
    - libcurl 8.*
    - openssl 3.*
    - xxhash 0.8.*
    - zlib 1.*
    - libarchive 3.*
    - libparquet 25.*
    - libarrow 25.*
    - llama.cpp ==9222 cpu_mkl*
  # The libraries above add themselves, but for libtorch: the solver could take a CUDA build of it for any machine.
  # Who has a GPU installs that beside this package.
  run:
    - fonts-conda-forge
    - onednn * omp*
    - llama.cpp ==9222 cpu_mkl* # its interface changes from build to build
  run_constraints:
    - libtorch 2.13.*
  ignore_run_exports:
    from_package:
      - libtorch

tests:
  - script:
      - test "$(gamma-atlas --version)" = "gamma-atlas ${{ version }}"
      - gamma-atlas list --search pythia
      - test -f "$PREFIX/lib/cmake/GammaAtlas/GammaAtlasConfig.cmake"
      - test -f "$PREFIX/share/applications/gamma-atlas.desktop"

about:
  summary: Measures how a transformer's attention falls off with distance
  license: GPL-3.0-only
  license_file: LICENSE

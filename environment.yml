# What builds and runs Gamma Atlas. ./run creates this environment by itself, and adds libtorch when it is needed.
name: gamma-atlas
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx=14.*
  - sysroot_linux-64=2.28.* # a third the size of the newest
  - cmake=4.*
  - ninja=1.*
  - mold=2.*
  - pkg-config
  - qt6-main=6.11.*
  - qt6-charts=6.11.*
  - libgl-devel
  - eigen=5.*
  - onednn=3.*=omp*
  - libhwy=1.*
  - libboost-headers=1.91.*
  - cli11=2.*
  - pcre2=10.*
  - libutf8proc=2.*
  - libsentencepiece=0.2.*
  - libzip=1.*
  - libcurl=8.*
  - openssl=3.*
  - xxhash=0.8.*
  - zlib=1.*
  - libarchive=3.*
  - libparquet=25.*
  - llama.cpp=9222=cpu_mkl*
  - fonts-conda-forge

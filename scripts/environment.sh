# Sourced by ./run and the other scripts: creates the conda-forge environments and activates them.
# They live in the user's cache, so clones share them, and a space in a clone's path does no harm.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${GAMMA_ATLAS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gamma-atlas}

# Prints the path of micromamba, mamba or conda, after fetching micromamba if there is none.
package_manager() {
    command -v micromamba || command -v mamba || command -v conda || {
        local url=https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-linux-64
        if [[ ! -x $cache/micromamba ]]; then
            echo "Fetching micromamba" >&2
            curl -fL "$url" -o "$cache/micromamba.part" >&2 || return
            chmod +x "$cache/micromamba.part"
            mv "$cache/micromamba.part" "$cache/micromamba"
        fi
        echo "$cache/micromamba"
    }
}

# provide NAME SPEC: makes $cache/NAME hold the packages of SPEC, the text of an environment file.
provide() {
    local prefix=$cache/$1 spec=$2 manager
    mkdir -p "$cache"
    (
        flock 9
        [[ -f $prefix/spec.yml && $(<"$prefix/spec.yml") == "$spec" ]] && exit
        manager=$(package_manager)
        echo "Setting up $prefix. This happens once, and takes a few minutes." >&2
        echo "$spec" >"$prefix.yml"
        rm -rf "$prefix"
        "$manager" env create --yes --prefix "$prefix" --file "$prefix.yml" >&2
        mv "$prefix.yml" "$prefix/spec.yml"
    ) 9>"$prefix.lock"
}

# The compiler and the libraries.
use_build_environment() {
    provide build-env "$(<"$root/environment.yml")"
    export CONDA_PREFIX=$cache/build-env
    export PATH=$CONDA_PREFIX/bin:$PATH
    export CXX=$CONDA_PREFIX/bin/g++
    export PKG_CONFIG_PATH=$CONDA_PREFIX/lib/pkgconfig
    export GAMMA_ATLAS_PYTHON=$cache/oracle-env/bin/python
}

# Whether there is an NVIDIA GPU to build for. GAMMA_ATLAS_CUDA, 0 or 1, overrules the driver.
wants_cuda() {
    if [[ -v GAMMA_ATLAS_CUDA ]]; then [[ $GAMMA_ATLAS_CUDA == 1 ]]; else nvidia-smi -L &>/dev/null; fi
}

# After use_build_environment: adds libtorch to it. A CUDA build also serves a machine without a GPU.
use_libtorch() {
    local version=2.13 kind=cpu_mkl present='*'
    if wants_cuda; then kind='cuda*_mkl' present=$kind; fi
    (
        flock 9
        compgen -G "$CONDA_PREFIX/conda-meta/libtorch-$version.*-$present*.json" >/dev/null && exit
        echo "Adding libtorch to $CONDA_PREFIX. This happens once." >&2
        "$(package_manager)" install --yes --prefix "$CONDA_PREFIX" --override-channels --channel conda-forge \
            "libtorch=$version.*=$kind*" >&2
    ) 9>"$CONDA_PREFIX.lock"
}

# Python with transformers, for the tests and the benchmark.
use_oracle_environment() {
    provide oracle-env "$(<"$root/tests/oracle/environment.yml")"
}

# What builds the Python module.
use_python_headers() {
    provide python-env "$(<"$root/python/environment.yml")"
    export GAMMA_ATLAS_PYTHON_PREFIX=$cache/python-env
}

# The linters, the sanitizers and ccache, in $clang_tools.
use_clang_tools() {
    provide clang-env "$(<"$root/tests/clang.yml")"
    clang_tools=$cache/clang-env/bin
}

# After use_build_environment: Clang and its sanitizers in place of GCC, on the C++ library that Qt and the rest were
# linked against. It precompiles template instantiations, which GCC repeats for every file.
use_clang() {
    use_clang_tools
    CXXFLAGS="--no-default-config --sysroot=$("$CXX" -print-sysroot)"
    CXXFLAGS+=" --gcc-install-dir=$(dirname "$("$CXX" -print-libgcc-file-name)")"
    CXXFLAGS+=" -Xclang -fno-pch-timestamp" # or ccache could not keep precompiled headers
    export CXXFLAGS CXX=$clang_tools/clang++
    export LDFLAGS="-Wl,-rpath,$(dirname "$(find "$cache/clang-env/lib/clang" -name 'libclang_rt.asan*.so')")"
    export ASAN_SYMBOLIZER_PATH=$clang_tools/llvm-symbolizer
}

# build PRESET [TARGET...]: builds what is stale. All output goes to stderr.
build() {
    local preset=$1 folder=$root/build/$1 name settings=() stale=0
    shift
    for name in GAMMA_ATLAS_PYTHON_PREFIX GAMMA_ATLAS_PYTHON_311; do
        [[ -v $name ]] || continue
        settings+=("-D$name:PATH=${!name}")
        grep -qsxF "$name:PATH=${!name}" "$folder/CMakeCache.txt" || stale=1
    done
    mkdir -p "$folder"
    (
        flock 9
        if ! grep -qsxF "CMAKE_PREFIX_PATH:UNINITIALIZED=$CONDA_PREFIX" "$folder/CMakeCache.txt" ||
            [[ ! -f $folder/build.ninja ]]; then
            cmake -S "$root" --preset "$preset" --fresh --log-level=WARNING "${settings[@]}"
        elif [[ $stale == 1 || $CONDA_PREFIX/conda-meta/history -nt $folder/build.ninja ]]; then
            cmake -S "$root" --preset "$preset" --log-level=WARNING -U 'TORCH_*' "${settings[@]}"
        fi
        ninja -C "$folder" -j "$(nproc)" "$@" | sed -u '/^ninja: \(Entering\|no work\)/d; /Re-checking globbed/d'
    ) >&2 9>"$folder/.lock"
}

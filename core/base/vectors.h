#pragma once

/// Compiles a function's plain loops for AVX2 as well, as x86-64 by itself has vectors of only four floats.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define GA_WIDE_VECTORS [[gnu::target_clones("avx2", "default")]]
#else
#define GA_WIDE_VECTORS
#endif

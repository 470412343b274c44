#pragma once

// Include this before Highway.
// AVX-512, AVX2, NEON and the baseline are built. The others add nothing for fp32, or have no fixed width.
#define HWY_DISABLED_TARGETS                                                                                 \
    (HWY_AVX10_2 | HWY_AVX3_SPR | HWY_AVX3_ZEN4 | HWY_AVX3_DL | HWY_SSE4 | HWY_SSSE3 | HWY_ALL_SVE |         \
     HWY_NEON_BF16 | HWY_RVV)

#pragma once

#include "core/io/text_reader.h"

/// What libgamma-atlas-archive.so offers. It is the only code that sees libarchive.
extern "C" {
/// Sets `out` to what gives the bytes of a file in Zstandard, xz, bzip2 or LZ4.
void gammaAtlasDecompress(const std::filesystem::path& file, ga::TextReader::Pull& out);
}

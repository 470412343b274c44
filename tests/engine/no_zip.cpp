#include "core/base/error.h"
#include "core/checkpoint/pytorch/zip_listing.h"

std::map<std::string, ga::ZipEntry> ga::listZip(const ByteSource& file)
{
    fail("{}: this check is built without libzip. Give it a model in safetensors.", file.name());
}

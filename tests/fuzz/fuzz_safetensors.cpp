#include "core/checkpoint/safetensors.h"
#include "tests/fuzz/tensors.h"

void ga::fuzz::parse(std::string_view input)
{
    readEveryTensor(openSafetensors(write("model.safetensors", input)).tensors);
}

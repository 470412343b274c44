#include "core/checkpoint/pytorch/pytorch.h"
#include "tests/fuzz/tensors.h"

void ga::fuzz::parse(std::string_view input)
{
    readEveryTensor(openPytorch(write("pytorch_model.bin", input)));
}

#include "core/base/file.h"
#include "core/checkpoint/pytorch/pytorch.h"
#include "tests/fuzz/tensors.h"

void ga::fuzz::parse(std::string_view input)
{
    readEveryTensor(openPytorch(std::make_shared<const File>(write("pytorch_model.bin", input))));
}

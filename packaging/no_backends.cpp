// Stands in for two backends of llama.cpp in a bundle. We use only its tokenizers and its quantised types,
// and those two would bring Vulkan and MKL, over 700 MB.

// NOLINTBEGIN(readability-identifier-naming)
extern "C" void* ggml_backend_blas_reg()
{
    return nullptr;
}

extern "C" void* ggml_backend_vk_reg()
{
    return nullptr;
}
// NOLINTEND(readability-identifier-naming)

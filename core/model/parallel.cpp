#include "core/model/parallel.h"

#include <atomic>
#include <exception>

namespace ga {

void inParallel(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& work)
{
    std::exception_ptr failure;
    std::atomic_flag failed;
#pragma omp parallel for schedule(guided)
    for (std::ptrdiff_t index = 0; index < count; ++index) {
        try {
            if (!failed.test())
                work(index);
        } catch (...) {
            if (!failed.test_and_set())
                failure = std::current_exception();
        }
    }
    if (failure)
        std::rethrow_exception(failure);
}

} // namespace ga

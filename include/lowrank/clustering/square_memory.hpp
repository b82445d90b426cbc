// The size limit of the methods that hold matrices of samples x samples.
#pragma once

#include <lowrank/core/memory.hpp>

#include <string>
#include <string_view>

namespace lowrank::inline LOWRANK_BACKEND {
namespace detail {

/// Refuses a method whose n x n matrices, `bytes_per_pair` an entry in all, cannot fit.
inline void check_square_memory(std::string_view method, Index samples, double bytes_per_pair) {
    const auto n = static_cast<double>(samples);
    check_memory(bytes_per_pair * n * n,
                 std::string(method) + " on " + std::to_string(samples) + " samples",
                 "use LRR, which needs no matrix of samples x samples");
}

}  // namespace detail
}  // namespace lowrank::inline LOWRANK_BACKEND

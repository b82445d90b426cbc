// Sums that vectorise with any compiler, and are added in the same order by all.
#pragma once

#include <lowrank/core/types.hpp>
#include <lowrank/core/vectorise.hpp>

#include <array>
#include <cstddef>
#include <utility>

namespace lowrank::inline LOWRANK_BACKEND {

/// For each k below N, the sum of `term(k, i)` over i below `count`. Each vector lane has its own
/// running sum, spelled out: GCC 12 leaves an OpenMP reduction scalar inside `vectorised`.
template <std::size_t N, class Term>
auto lane_sums(Index count, const Term& term) {
    using T = decltype(term(0, Index{}));
    constexpr Index lanes = 32 / sizeof(T);
    return [&]<std::size_t... k>(std::index_sequence<k...>) {
        T partial[N][lanes]{};
        const auto add = [&](std::size_t sum, Index first) {
            LOWRANK_SIMD
            for (Index l = 0; l < lanes; ++l) partial[sum][l] += term(sum, first + l);
        };
        Index i = 0;
        for (; i + lanes <= count; i += lanes) (add(k, i), ...);
        std::array<T, N> sums{};
        for (Index l = 0; l < lanes; ++l) ((sums[k] += partial[k][l]), ...);
        for (; i < count; ++i) ((sums[k] += term(k, i)), ...);
        return sums;
    }
    (std::make_index_sequence<N>());
}

/// The sum of `term(i)` over i below `count`.
template <class Term>
auto lane_sum(Index count, const Term& term) {
    return lane_sums<1>(count, [&](std::size_t, Index i) { return term(i); })[0];
}

}  // namespace lowrank::inline LOWRANK_BACKEND

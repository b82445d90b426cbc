// Matrix-vector products over columns that lie anywhere in memory. They are for work inside a
// threaded loop, where the BLAS may not be called, and for vectors too short to repay a call to it.
#pragma once

#include <lowrank/core/lane_sums.hpp>

#include <algorithm>
#include <array>

namespace lowrank::inline LOWRANK_BACKEND {
namespace detail {

/// y += Σₖ weight(k) column(k), where `column(k)` points to `rows` entries.
template <class Scalar, class Column, class Weight>
void add_columns(Scalar* y, Index rows, Index count, const Column& column, const Weight& weight) {
    vectorised([=] {
        Index k = 0;
        for (; k + 4 <= count; k += 4) {
            const Scalar *a = column(k), *b = column(k + 1), *c = column(k + 2), *d = column(k + 3);
            const auto wa = static_cast<Scalar>(weight(k));
            const auto wb = static_cast<Scalar>(weight(k + 1));
            const auto wc = static_cast<Scalar>(weight(k + 2));
            const auto wd = static_cast<Scalar>(weight(k + 3));
            LOWRANK_SIMD
            for (Index i = 0; i < rows; ++i)
                y[i] = y[i] + wa * a[i] + wb * b[i] + wc * c[i] + wd * d[i];
        }
        for (; k < count; ++k) {
            const Scalar* a = column(k);
            const auto wa = static_cast<Scalar>(weight(k));
            LOWRANK_SIMD
            for (Index i = 0; i < rows; ++i) y[i] += wa * a[i];
        }
    });
}

/// y[k] = ⟨column(k), x⟩.
template <class Scalar, class Column>
void dot_columns(Scalar* y, Index rows, Index count, const Column& column, const Scalar* x) {
    vectorised([=] {
        Index k = 0;
        for (; k + 4 <= count; k += 4) {
            const std::array four{column(k), column(k + 1), column(k + 2), column(k + 3)};
            const auto dots =
                lane_sums<4>(rows, [&](std::size_t c, Index i) { return four[c][i] * x[i]; });
            std::copy(dots.begin(), dots.end(), y + k);
        }
        for (; k < count; ++k)
            y[k] = lane_sum(rows, [x, a = column(k)](Index i) { return a[i] * x[i]; });
    });
}

}  // namespace detail
}  // namespace lowrank::inline LOWRANK_BACKEND

// The weights that tell ISLRR and SCLRR which samples are alike (Tang, Liu, Su and Zhang, 2014).
#pragma once

#include <lowrank/core/checks.hpp>
#include <lowrank/core/scale.hpp>
#include <lowrank/linalg/gram.hpp>

namespace lowrank::inline LOWRANK_BACKEND {

/// M = exp(−B / mean B), with B = 1 − |cosines|: 1 for parallel samples, and less as they part.
template <Real Scalar>
Matrix<Scalar> structure_weights(const Input<Scalar>& X) {
    check_samples(X);
    Matrix<Scalar> M = gram(unit_columns(X));
    M = (1 - M.array().abs()).max(0);
    const Scalar mean = M.colwise().mean().mean();
    const bool all_parallel = mean < 100 * epsilon<Scalar>;
    const Scalar rate = all_parallel ? 0 : -1 / mean;
    parallel_for(M.cols(), 10.0 * static_cast<double>(M.rows()),
                 [&](Index j) { M.col(j) = (rate * M.col(j).array()).exp(); });
    return M;
}

namespace detail {

/// A user's weights, or the default ones if those are empty.
template <Real Scalar>
Matrix<Scalar> weights_for(const Input<Scalar>& X, const Matrix<Scalar>& given) {
    if (given.size() == 0) return structure_weights(X);
    check_shape(given, X.cols(), X.cols(), "weights, with a row and a column for each sample,");
    return given;
}

}  // namespace detail
}  // namespace lowrank::inline LOWRANK_BACKEND

// How badly a recovery explains each sample.
#pragma once

#include <lowrank/core/checks.hpp>
#include <lowrank/prox/error_norm.hpp>

#include <cmath>

namespace lowrank::inline LOWRANK_BACKEND {

/// The typical size of X − L over each sample's observed entries, in the norm that was fitted: the
/// mean absolute value for l1, and the root mean square for l2,1. Under l1 an ordinary sample may
/// have a few large errors, such as shadows, which a mean square would rank above a foreign sample.
template <Real Scalar>
Vector<Scalar> outlier_scores(const Input<Scalar>& X, const Input<Scalar>& L,
                              const Mask& observed = {}, ErrorNorm norm = ErrorNorm::l1) {
    check_shape(L, X.rows(), X.cols(), "L");
    if (observed.size() > 0) check_shape(observed, X.rows(), X.cols(), "the mask");
    Vector<Scalar> scores(X.cols());
    parallel_for(X.cols(), static_cast<double>(X.rows()), [&](Index j) {
        Vector<double> residual = (X.col(j) - L.col(j)).template cast<double>();
        Index seen = X.rows();
        for (Index i = 0; i < observed.rows(); ++i) {
            if (observed(i, j)) continue;
            residual(i) = 0;
            --seen;
        }
        const double size = column_norm(residual, norm);
        const auto count = static_cast<double>(std::max<Index>(seen, 1));
        scores(j) = static_cast<Scalar>(size / (norm == ErrorNorm::l1 ? count : std::sqrt(count)));
    });
    return scores;
}

}  // namespace lowrank::inline LOWRANK_BACKEND

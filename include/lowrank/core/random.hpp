// Random numbers that a seed fixes on every standard library, whose own distributions differ.
#pragma once

#include <lowrank/core/types.hpp>

#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

namespace lowrank::inline LOWRANK_BACKEND {

/// The SplitMix64 generator (Steele, Lea and Flood, 2014).
class Random {
public:
    explicit Random(std::uint64_t seed = 0) : state_(seed) {}

    std::uint64_t bits() {
        std::uint64_t z = state_ += 0x9e3779b97f4a7c15U;
        z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
        z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
        return z ^ (z >> 31U);
    }

    /// In [low, high).
    double uniform(double low = 0, double high = 1) {
        return low + (high - low) * static_cast<double>(bits() >> 11U) * 0x1p-53;
    }

    /// In [0, count).
    Index below(Index count) {
        return static_cast<Index>(bits() % static_cast<std::uint64_t>(count));
    }

    /// Standard normal, by the Box-Muller transform.
    double normal() {
        const double radius = std::sqrt(-2 * std::log(1 - uniform()));
        return radius * std::cos(2 * std::numbers::pi * uniform());
    }

    template <Real Scalar>
    Matrix<Scalar> normal_matrix(Index rows, Index cols) {
        return fill<Scalar>(rows, cols, [this] { return normal(); });
    }

    template <Real Scalar>
    Matrix<Scalar> uniform_matrix(Index rows, Index cols, double low = 0, double high = 1) {
        return fill<Scalar>(rows, cols, [&] { return uniform(low, high); });
    }

    template <class Sequence>
    void shuffle(Sequence& items) {
        for (auto i = static_cast<Index>(items.size()); i > 1; --i) {
            std::swap(items.data()[i - 1], items.data()[below(i)]);
        }
    }

    std::vector<Index> permutation(Index count) {
        std::vector<Index> order(static_cast<std::size_t>(count));
        std::iota(order.begin(), order.end(), Index{0});
        shuffle(order);
        return order;
    }

private:
    template <Real Scalar, class Draw>
    static Matrix<Scalar> fill(Index rows, Index cols, const Draw& draw) {
        Matrix<Scalar> A(rows, cols);
        for (Index k = 0; k < A.size(); ++k) A.data()[k] = static_cast<Scalar>(draw());
        return A;
    }

    std::uint64_t state_;
};

}  // namespace lowrank::inline LOWRANK_BACKEND

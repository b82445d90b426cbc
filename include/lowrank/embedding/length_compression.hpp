// Evens out the lengths of feature vectors, and keeps their directions.
//
// With more features than samples, a discriminant projection overfits: new samples come out shorter
// than the training ones, and a nearest-neighbour search then favours the classes near the origin.
#pragma once

#include <lowrank/core/checks.hpp>
#include <lowrank/core/fields.hpp>
#include <lowrank/core/scale.hpp>

#include <cmath>
#include <optional>

namespace lowrank::inline LOWRANK_BACKEND {

struct LengthCompression {
    double power = 1;  ///< Lengths, in `unit`s, are raised to this. 1 changes nothing.
    double unit = 1;

    /// For the training `features` of samples with `rows` entries.
    template <Real Scalar>
    static LengthCompression fit(const Matrix<Scalar>& features, Index rows,
                                 std::optional<double> power) {
        return {power.value_or(rows > features.cols() ? 0.5 : 1),
                rms_column_norm<Scalar>(features)};
    }

    template <Real Scalar>
    [[nodiscard]] Matrix<Scalar> operator()(Matrix<Scalar> features) const {
        for (Index j = 0; j < features.cols(); ++j) {
            const double length = (features.col(j).template cast<double>() / unit).norm();
            if (length > 0) features.col(j) *= static_cast<Scalar>(std::pow(length, power - 1));
        }
        return features;
    }

    void check() const {
        check_positive(power, "length_power");
        check_positive(unit, "unit");
    }

    static constexpr auto fields() {
        return std::tuple{field("power", &LengthCompression::power),
                          field("unit", &LengthCompression::unit)};
    }
};

}  // namespace lowrank::inline LOWRANK_BACKEND

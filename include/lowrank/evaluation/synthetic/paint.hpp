// Shapes with soft edges, from which the generated pictures are painted point by point.
#pragma once

#include <lowrank/core/checks.hpp>
#include <lowrank/core/image_shape.hpp>

#include <algorithm>
#include <cmath>

namespace lowrank::inline LOWRANK_BACKEND {
namespace synthetic::detail {

inline double square(double x) { return x * x; }

/// `under`, covered by `over` to the given degree.
inline double mix(double under, double over, double cover) {
    return under + (over - under) * cover;
}

/// Rises smoothly from 0 to 1 while `depth` goes from −blur to blur.
inline double edge(double depth, double blur) {
    const double t = std::clamp(0.5 + depth / (2 * blur), 0.0, 1.0);
    return t * t * (3 - 2 * t);
}

/// A point of a picture, with y downwards. Shapes are given by their centre and their half-axes.
struct Point {
    double x = 0;
    double y = 0;
    double blur = 0;  ///< Half the width of an edge.

    [[nodiscard]] double squared_radius(double cx, double cy, double rx, double ry) const {
        return square((x - cx) / rx) + square((y - cy) / ry);
    }

    /// A Gaussian hill of height 1.
    [[nodiscard]] double bump(double cx, double cy, double rx, double ry) const {
        const double exponent = squared_radius(cx, cy, rx, ry);
        return exponent < 20 ? std::exp(-exponent) : 0;
    }

    /// The height of half an ellipsoid of height about 1, which reaches a little past its rim.
    [[nodiscard]] double dome(double cx, double cy, double rx, double ry) const {
        return std::sqrt(std::max(1.08 - squared_radius(cx, cy, rx, ry), 0.0));
    }

    /// How far an ellipse covers the point, from 0 to 1.
    [[nodiscard]] double ellipse(double cx, double cy, double rx, double ry) const {
        const double radius = std::sqrt(squared_radius(cx, cy, rx, ry)) + 1e-9;
        const double slope = std::sqrt(squared_radius(cx, cy, rx * rx, ry * ry)) / radius + 1e-9;
        return edge((1 - radius) / slope, blur);
    }

    [[nodiscard]] double box(double cx, double cy, double rx, double ry) const {
        return edge(rx - std::abs(x - cx), blur) * edge(ry - std::abs(y - cy), blur);
    }
};

/// Calls `paint(pixel, point)` for each pixel of a grey image that spans ±half_width, ±half_height.
template <class Paint>
void for_each_pixel(const ImageShape& shape, double half_width, double half_height,
                    const Paint& paint) {
    const double dx = 2 * half_width / static_cast<double>(shape.width);
    const double dy = 2 * half_height / static_cast<double>(shape.height);
    for (Index row = 0; row < shape.height; ++row) {
        for (Index column = 0; column < shape.width; ++column) {
            paint(row * shape.width + column,
                  Point{(static_cast<double>(column) + 0.5) * dx - half_width,
                        (static_cast<double>(row) + 0.5) * dy - half_height, 0.8 * dy});
        }
    }
}

inline void check_grey(const ImageShape& shape) {
    require(shape.height > 0 && shape.width > 0 && shape.channels == 1,
            "shape must have a positive height and width, and one channel");
}

}  // namespace synthetic::detail
}  // namespace lowrank::inline LOWRANK_BACKEND

// How a sample is laid out when it is an image.
#pragma once

#include <lowrank/core/types.hpp>

namespace lowrank::inline LOWRANK_BACKEND {

/// An image is flattened row by row, with the channels of each pixel side by side.
struct ImageShape {
    Index height = 0;
    Index width = 0;
    Index channels = 1;  ///< 1 for grey, 3 for red, green and blue.

    [[nodiscard]] Index size() const { return height * width * channels; }
    bool operator==(const ImageShape&) const = default;
};

}  // namespace lowrank::inline LOWRANK_BACKEND

// A random head as a relief with an albedo. The picture spans x in ±1 and y in ±1.2.
#pragma once

#include <lowrank/core/random.hpp>
#include <lowrank/evaluation/synthetic/paint.hpp>

namespace lowrank::inline LOWRANK_BACKEND {
namespace synthetic::detail {

class Head {
public:
    /// Draws the proportions and the colours, in the order of the members.
    explicit Head(Random random) : random_(random) {}

    /// The surface's normal times its albedo, with z towards the camera.
    [[nodiscard]] Eigen::Vector3d surface(Point p) const {
        Eigen::Vector3d result(0, 0, 0.3);
        const auto layer = [&](double cover, double albedo, const auto& height) {
            if (cover == 0) return;
            const double h = p.blur;
            const Eigen::Vector3d normal(height({p.x - h, p.y}) - height({p.x + h, p.y}),
                                         height({p.x, p.y - h}) - height({p.x, p.y + h}), 2 * h);
            result += cover * (albedo * normal.normalized() - result);
        };
        const double strands = std::sin(55 * std::atan2(p.x - parting_, p.y + 1.5) + 9 * p.x * p.y);
        const double cap = p.ellipse(0, -0.2, width_ + 0.09, length_ - 0.06) * edge(-p.y, 0.1);
        const double mane = long_hair_ ? p.ellipse(0, 0.1, width_ + 0.15, 1) : 0;
        layer(std::max(cap, mane), hair_ * (1 + 0.1 * strands),
              [&](Point q) { return 0.6 * q.dome(0, -0.05, width_ + 0.2, length_ + 0.2); });
        layer(p.ellipse(0, 1.45, 1.05, 0.48), shirt_,
              [](Point q) { return 0.4 * q.dome(0, 1.45, 1.05, 0.48); });
        layer(p.ellipse(0, 0.75, 0.4, 0.48), skin_ * (0.5 + 0.3 * edge(p.y - length_ - 0.08, 0.12)),
              [](Point q) { return 0.3 * q.dome(0, q.y, 0.4, 1); });
        layer(long_hair_ ? 0 : mirrored(p).ellipse(width_, 0.05, 0.08, 0.17), 0.85 * skin_,
              [&](Point q) { return -0.04 * mirrored(q).bump(width_ + 0.02, 0.05, 0.04, 0.1); });
        const double fringe = hairline_ + parting_ * p.x + 1.3 * square(p.x) * std::abs(p.x);
        layer(p.ellipse(0, 0, half_width(p.y), length_) * edge(p.y - fringe, 0.04),
              albedo(mirrored(p)), [&](Point q) { return relief(mirrored(q)); });
        return result;
    }

    [[nodiscard]] double eye_level() const { return eye_y_; }

private:
    static Point mirrored(Point p) { return {std::abs(p.x), p.y, p.blur}; }

    [[nodiscard]] double half_width(double y) const {
        return width_ * (1 - taper_ * square(std::max(y, 0.0)));
    }

    /// Coordinates in which the mouth is straight.
    [[nodiscard]] Point at_mouth(Point p) const {
        return {p.x, p.y + smile_ * square(p.x) - mouth_y_, p.blur};
    }

    [[nodiscard]] double relief(Point p) const {
        const double skull = 0.55 * p.dome(0, 0, half_width(p.y), length_);
        const double eye =
            0.035 * p.bump(eye_x_, eye_y_, 0.1, 0.06) - 0.07 * p.bump(eye_x_, eye_y_, 0.19, 0.12);
        const double nose = 0.09 * p.bump(0, nose_y_ - 0.17, 0.07, 0.22) +
                            0.1 * p.bump(0, nose_y_, nose_width_, 0.085) +
                            0.04 * p.bump(nose_width_, nose_y_ + 0.03, 0.05, 0.05);
        const double lips = 0.03 * at_mouth(p).bump(0, -0.035, 0.7 * mouth_width_, 0.04) +
                            0.04 * at_mouth(p).bump(0, 0.045, 0.6 * mouth_width_, 0.04);
        const double cheek = 0.03 * p.bump(0.36, 0.22, 0.18, 0.16);
        const double chin = 0.04 * p.bump(0, 0.82, 0.2, 0.14);
        return skull + eye + nose + lips + cheek + chin;
    }

    [[nodiscard]] double albedo(Point p) const {
        const Point mouth = at_mouth(p);
        const double jaw = edge(p.y - 0.4 + 0.4 * square(p.x) * p.x, 0.1);
        double tone = mix(skin_, 0.8 * hair_, beard_ * jaw);
        tone = mix(tone, 0.65 * skin_, mouth.ellipse(0, 0.005, mouth_width_, 0.065));
        tone = mix(tone, 0.1, 0.85 * mouth.ellipse(0, 0, mouth_width_, 0.014));
        tone = mix(tone, 0.12, 0.8 * p.bump(0.65 * nose_width_, nose_y_ + 0.075, 0.04, 0.022));

        const Point eye{p.x - eye_x_, p.y - eye_y_, p.blur};
        const Point brow{eye.x, eye.y + 0.16 - brow_arch_ * square(eye.x - 0.02), p.blur};
        const double iris = mix(0.05 + 0.7 * hair_, 0.03, eye.ellipse(0, -0.008, 0.026, 0.026));
        const double eyeball = mix(0.92, iris, eye.ellipse(0, -0.008, 0.056, 0.056));
        tone = mix(tone, 0.6 * hair_, brow.ellipse(0.01, 0, 0.17, brow_height_));
        tone = mix(tone, 0.1, eye.ellipse(0, -0.012, eye_width_ + 0.012, 0.062));
        return mix(tone, eyeball, eye.ellipse(0, 0.004, eye_width_, 0.05));
    }

    Random random_;
    double width_ = random_.uniform(0.64, 0.78);
    double length_ = random_.uniform(0.92, 1.02);
    double taper_ = random_.uniform(0, 0.2);
    double eye_x_ = random_.uniform(0.26, 0.32);
    double eye_y_ = random_.uniform(-0.16, -0.08);
    double eye_width_ = random_.uniform(0.12, 0.15);
    double brow_height_ = random_.uniform(0.022, 0.045);
    double brow_arch_ = random_.uniform(0.5, 2);
    double nose_y_ = random_.uniform(0.2, 0.3);
    double nose_width_ = random_.uniform(0.08, 0.12);
    double mouth_y_ = random_.uniform(0.48, 0.56);
    double mouth_width_ = random_.uniform(0.2, 0.29);
    double smile_ = random_.uniform(0.1, 0.8);
    double hairline_ = random_.uniform(-0.72, -0.5);
    double parting_ = random_.uniform(-0.25, 0.25);
    double skin_ = random_.uniform(0.55, 0.88);
    double hair_ = random_.uniform(0.1, 0.45);
    double shirt_ = random_.uniform(0.2, 0.7);
    bool long_hair_ = random_.uniform() < 0.45;
    double beard_ = !long_hair_ && random_.uniform() < 0.4 ? random_.uniform(0.5, 0.85) : 0;
};

}  // namespace synthetic::detail
}  // namespace lowrank::inline LOWRANK_BACKEND

// Recognises faces under changing light, a fifth of them partly hidden, from a few features.
#include <lowrank/classification/swlrr.hpp>
#include <lowrank/evaluation/metrics.hpp>
#include <lowrank/evaluation/splits.hpp>
#include <lowrank/evaluation/synthetic.hpp>

#include <iostream>

int main() {
    const auto faces = lowrank::synthetic::faces<double>(
        {.people = 15, .images_each = 24, .occluded_fraction = 0.2, .noise = 0.01});
    const auto split = lowrank::split_per_class(faces.labels, 12);

    const auto model = lowrank::SWLRR<double>().fit(lowrank::columns_at(faces.data, split.train),
                                                    faces.labels(split.train));
    const double accuracy = lowrank::accuracy(
        faces.labels(split.test), model.predict(lowrank::columns_at(faces.data, split.test)));

    std::cout << "Z has rank " << model.rank() << " after " << model.report().iterations
              << " iterations\n"
              << 100 * accuracy << "% correct, from " << model.dimension() << " features\n";
    return model.report().converged() && accuracy > 0.9 ? 0 : 1;
}

// Recognises faces under salt-and-pepper noise with SLRER, beside PCA.
#include <lowrank/classification/nearest_neighbour.hpp>
#include <lowrank/classification/pipeline.hpp>
#include <lowrank/embedding/slrer.hpp>
#include <lowrank/evaluation/corruption.hpp>
#include <lowrank/evaluation/evaluate.hpp>
#include <lowrank/evaluation/synthetic.hpp>

#include <iostream>

int main() {
    using namespace lowrank;
    const auto faces = synthetic::faces<double>({.people = 10, .images_each = 20});
    const Eigen::MatrixXd X = corrupt(faces.data, {.kind = Corruption::salt_pepper, .level = 0.1});

    const auto accuracy_after = [&](const auto& embedding) {
        const Pipeline recogniser(embedding, NearestNeighbour<double>());
        return evaluate(recogniser, X, faces.labels, {split_per_class(faces.labels, 8)}).mean();
    };
    const double slrer = accuracy_after(SLRER<double>());
    const double pca = accuracy_after(PCA<double>());
    std::cout << "SLRER " << 100 * slrer << "%, PCA " << 100 * pca << "%\n";
    return slrer > pca + 0.05 ? 0 : 1;
}

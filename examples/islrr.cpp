// Clusters samples from five noisy subspaces with ISLRR, then assigns samples that it has not seen.
#include <lowrank/clustering/islrr.hpp>
#include <lowrank/clustering/subspace_clustering.hpp>
#include <lowrank/evaluation/cluster_metrics.hpp>
#include <lowrank/evaluation/splits.hpp>
#include <lowrank/evaluation/synthetic/subspaces.hpp>

#include <iostream>

int main() {
    const auto problem =
        lowrank::synthetic::subspaces({.count = 5, .samples_each = 60, .noise = 0.3});
    const auto split = lowrank::split_per_class(problem.labels, 40, 0);

    const auto fitted = lowrank::SubspaceClustering<double, lowrank::ISLRR<double>>({.clusters = 5})
                            .fit(lowrank::columns_at(problem.data, split.train));
    const Eigen::VectorXi assigned = fitted.predict(lowrank::columns_at(problem.data, split.test));

    const double seen = lowrank::clustering_accuracy(problem.labels(split.train), fitted.labels());
    const double unseen = lowrank::clustering_accuracy(problem.labels(split.test), assigned);
    std::cout << "chose lambda = " << *fitted.lambda() << " and " << fitted.neighbours()
              << " neighbours\n"
              << "clustered " << 100 * seen << "% and assigned " << 100 * unseen << "% correctly\n";
    return seen > 0.95 && unseen > 0.95 ? 0 : 1;
}

#include <lowrank/recovery/rpca.hpp>

#include <iostream>

bool RECOVERS() {
    const Eigen::MatrixXd clean = Eigen::VectorXd::LinSpaced(30, 1, 2).replicate(1, 20);
    Eigen::MatrixXd X = clean;
    X(3, 4) = 100;
    std::cout << "lowrank " << LOWRANK_VERSION << " on " << lowrank::backend << "\n";
    return lowrank::RPCA<double>().fit(X).low_rank().isApprox(clean, 1e-5);
}

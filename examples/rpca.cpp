// Separates a low-rank matrix from gross errors in a tenth of its entries.
#include <lowrank/evaluation/synthetic/planted.hpp>
#include <lowrank/recovery/rpca.hpp>

#include <iostream>

int main() {
    const auto problem = lowrank::synthetic::planted(
        {.rows = 500, .columns = 500, .rank = 25, .error_fraction = 0.1});
    const auto parts = lowrank::RPCA<double>().fit(problem.data);

    const double error = (parts.low_rank() - problem.low_rank).norm() / problem.low_rank.norm();
    std::cout << "rank " << parts.rank() << ", relative error " << error << ", after "
              << parts.report().iterations << " iterations\n";
    return parts.report().converged() && error < 1e-5 ? 0 : 1;
}

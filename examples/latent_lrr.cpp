// A model that the library does not ship, from its blocks. Latent LRR (Liu and Yan, 2011) is
//
//     min ‖Z‖* + ‖L‖* + λ‖E‖₁  s.t.  X = XZ + LX + E.
#include <lowrank/alm/ladmap.hpp>
#include <lowrank/evaluation/synthetic/planted.hpp>
#include <lowrank/linalg/svd.hpp>
#include <lowrank/prox/soft_threshold.hpp>
#include <lowrank/prox/svt.hpp>

#include <iostream>

int main() {
    using namespace lowrank;
    using Eigen::MatrixXd;
    const auto problem = synthetic::planted(
        {.rows = 60, .columns = 80, .rank = 3, .error_fraction = 0.02, .error_size = 3});
    const MatrixXd& X = problem.data;
    const double lambda = 0.005;

    MatrixXd Z = MatrixXd::Zero(X.cols(), X.cols());
    MatrixXd L = MatrixXd::Zero(X.rows(), X.rows());
    MatrixXd E = MatrixXd::Zero(X.rows(), X.cols());
    Ladmap<double> ladmap(X);
    Svt<double> svt_of_Z;
    Svt<double> svt_of_L;
    const auto l1 = [&](MatrixXd& A, double t) { return soft_threshold(A, lambda * t); };

    // Three variables step in parallel, so each η is above 3 times its operator's squared norm.
    const double eta = 3.1 * std::pow(spectral_norm<double>(X), 2);
    const Accuracy accuracy{.max_iterations = 20000};
    const Report report =
        solve_alm<double>("latent LRR", {}, accuracy, Penalty{1 / eta}, [&](double mu) {
            const MatrixXd pull = ladmap.pull(mu);
            ladmap.descend(Z, product(X.transpose(), pull), eta, mu, svt_of_Z);
            ladmap.descend(L, product(pull, X.transpose()), eta, mu, svt_of_L);
            ladmap.descend(E, pull, 3.1, mu, l1);
            ladmap.set_residual(product(X, Z) + product(L, X) + E - X);
            return ladmap.finish(mu);
        });

    const double left = (E - problem.sparse).norm() / problem.sparse.norm();
    std::cout << to_string(report.status) << " after " << report.iterations
              << " iterations; E explains " << 100 * (1 - left * left)
              << "% of the errors' energy\n";
    return report.converged() && left < 0.5 ? 0 : 1;
}

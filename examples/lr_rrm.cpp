// Recognises faces when salt and pepper covers a tenth of every image, in training and in test.
#include <lowrank/classification/lr_rrm.hpp>
#include <lowrank/evaluation/corruption.hpp>
#include <lowrank/evaluation/metrics.hpp>
#include <lowrank/evaluation/splits.hpp>
#include <lowrank/evaluation/synthetic.hpp>

#include <iostream>

int main() {
    const auto faces = lowrank::synthetic::faces<double>({.people = 10, .images_each = 30});
    const Eigen::MatrixXd noisy = lowrank::corrupt(faces.data, {.level = 0.1});
    const auto split = lowrank::split_per_class(faces.labels, 20);

    const auto model = lowrank::LRRRM<double>().fit(lowrank::columns_at(noisy, split.train),
                                                    faces.labels(split.train));
    const Eigen::MatrixXd test = lowrank::columns_at(noisy, split.test);
    const double accuracy = lowrank::accuracy(faces.labels(split.test), model.predict(test));

    const Eigen::MatrixXd truth = lowrank::columns_at(faces.data, split.test);
    const double left = (model.transform(test) - truth).norm() / (test - truth).norm();
    std::cout << 100 * accuracy << "% correct; coding leaves " << 100 * left << "% of the noise\n";
    return model.report().converged() && accuracy > 0.9 ? 0 : 1;
}

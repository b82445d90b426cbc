// Learns one person's appearance under changing light, and removes occlusions from new images.
#include <lowrank/evaluation/synthetic/faces.hpp>
#include <lowrank/recovery/rpca.hpp>

#include <iostream>

int main() {
    using namespace lowrank;
    const auto faces =
        synthetic::faces({.people = 1, .images_each = 100, .occluded_fraction = 0.2});
    const Subspace<double> person = RPCA<double>().fit(faces.data.leftCols(70)).subspace();

    const Eigen::MatrixXd cleaned = person.transform(faces.data.rightCols(30));
    const double before = (faces.data - faces.clean).rightCols(30).norm();
    const double after = (cleaned - faces.clean.rightCols(30)).norm();
    std::cout << "the new images' error fell from " << before << " to " << after << "\n";
    return after < before / 3 ? 0 : 1;
}

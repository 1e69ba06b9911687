#include "sim/learning/principal_components.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Eigenvalues>

#include "sim/core/random.hpp"
#include "sim/stimuli/scaling.hpp"

namespace cortimap {
namespace {

using Eigen::MatrixXd;

MatrixXd centred(const Matrix& samples, const std::vector<double>& mean) {
  MatrixXd result(samples.rows, samples.columns);
  for (Index i = 0; i < samples.rows; ++i) {
    for (Index j = 0; j < samples.columns; ++j) {
      result(i, j) = std::isnan(samples(i, j)) ? 0 : samples(i, j) - mean[j];
    }
  }
  return result;
}

/// Gram-Schmidt. A column with nothing of its own, as where the data have a low rank, is redrawn.
void orthonormalise(MatrixXd& basis, RandomStream& random) {
  for (Index j = 0; j < basis.cols(); ++j) {
    while (true) {
      const double before = basis.col(j).norm();
      for (Index k = 0; k < j; ++k) basis.col(j) -= basis.col(k).dot(basis.col(j)) * basis.col(k);
      if (basis.col(j).norm() > 1e-7 * before) break;
      for (double& element : basis.col(j)) element = random.normal();
    }
    basis.col(j).normalize();
  }
}

}  // namespace

PrincipalComponents::PrincipalComponents(const Matrix& samples, Index count)
    : mean(ColumnStatistics(samples).mean),
      axes(std::min(count, samples.columns), samples.columns) {
  // Subspace iteration. The spare vectors speed it up, and with few features they make it exact.
  constexpr Index spare = 12;
  constexpr int rounds = 20;
  const MatrixXd data = centred(samples, mean);
  RandomStream random(0, Purpose::start);
  MatrixXd basis = MatrixXd::Identity(samples.columns, std::min(count + spare, samples.columns));
  for (int round = 0; round < rounds && basis.cols() < basis.rows(); ++round) {
    if (round == 0) {
      for (double& element : basis.reshaped()) element = random.normal();
    }
    basis = data.transpose() * (data * basis);
    orthonormalise(basis, random);
  }
  const MatrixXd within = data * basis;
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(within.transpose() * within);

  for (Index component = 0; component < axes.rows; ++component) {
    const Index column = basis.cols() - 1 - component;
    const Eigen::VectorXd axis = basis * solver.eigenvectors().col(column);
    const double sign = axis.maxCoeff() >= -axis.minCoeff() ? 1 : -1;
    for (Index j = 0; j < axes.columns; ++j)
      axes(component, j) = static_cast<float>(sign * axis(j));
    variances.push_back(std::max(0.0, solver.eigenvalues()(column)) /
                        static_cast<double>(samples.rows));
  }
}

Matrix PrincipalComponents::project(const Matrix& points) const {
  Matrix result(points.rows, axes.rows);
  for (Index i = 0; i < points.rows; ++i) {
    for (Index component = 0; component < axes.rows; ++component) {
      double sum = 0;
      for (Index j = 0; j < points.columns; ++j) {
        if (!std::isnan(points(i, j))) sum += (points(i, j) - mean[j]) * axes(component, j);
      }
      result(i, component) = static_cast<float>(sum);
    }
  }
  return result;
}

}  // namespace cortimap

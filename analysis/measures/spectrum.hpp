#pragma once

#include <complex>
#include <vector>

#include "sim/core/array.hpp"

namespace cortimap {

/// |Fourier transform|^2 of a field of rows x columns, less its mean, as shares of the total.
/// The frequency zero is at (rows / 2, columns / 2).
std::vector<double> power_spectrum(std::vector<std::complex<double>> field, Index rows,
                                   Index columns);

/// The same as a map, over the dimensions k_row and k_column, in cycles per map.
Array power_array(std::string name, std::vector<std::complex<double>> field, Index rows,
                  Index columns);

}  // namespace cortimap

#pragma once

#include <vector>

#include "analysis/measures/field.hpp"
#include "sim/core/array.hpp"

namespace cortimap {

/// |Fourier transform|^2 of a field of rows x columns, with 0 in its masked pixels.
/// The frequency zero is at (rows / 2, columns / 2).
std::vector<double> fourier_power(Field field, Index rows, Index columns);

/// The same of the field less its mean, as shares of the total. All 0 for a uniform field.
std::vector<double> power_spectrum(Field field, Index rows, Index columns);

/// A power spectrum as a map, over the dimensions k_row and k_column, in cycles per map.
Array power_array(std::string name, const std::vector<double>& power, Index rows, Index columns);

/// The real part of the circular autocorrelation, from the power spectrum. The lag zero is at
/// (rows / 2, columns / 2), and has the value 1.
std::vector<double> autocorrelation(const std::vector<double>& power, Index rows, Index columns);

}  // namespace cortimap

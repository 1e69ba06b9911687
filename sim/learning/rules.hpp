#pragma once

#include "sim/kernels/codebook.hpp"
#include "sim/kernels/hebbian_sheet.hpp"

namespace cortimap {

class Schema;

// The keys of the learning rules. Each rule holds the model's defaults beforehand.

void declare_rule(const Schema& schema, ContestRule& rule);
void declare_leak(const Schema& schema, double& leak);
void declare_rule(const Schema& schema, OnlineRule& rule);
void declare_rule(const Schema& schema, HebbianRule& rule);

/// Throws unless that many units can hold the contest. `table` is the key of the rule's table.
void check_rule(const ContestRule& rule, Index units, const std::string& table);

}  // namespace cortimap

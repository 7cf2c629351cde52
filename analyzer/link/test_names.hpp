// Neither sign of a test is sure. Products have such names too, as blood_test.cpp, and doctest's cases may stand in a
// product's files.
#pragma once

#include "link/workspace.hpp"

namespace twolane::analyzer {

bool is_named_as_test(const std::string& path);
bool is_in_test_folder(const std::string& path);

// For each member, whether its framework, its name or its target's name says that it is a test, and nothing shows it
// to be in a product.
std::vector<bool> apparent_tests(const Workspace& workspace);

}  // namespace twolane::analyzer

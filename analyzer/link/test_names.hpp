// A test that uses no known framework can only be told by its name, and products have such names too: blood_test.cpp.
#pragma once

#include "link/workspace.hpp"

namespace twolane::analyzer {

bool is_named_as_test(const std::string& path);

// For each member, whether its name or its target's says that it is a test, and nothing shows it to be in a product.
std::vector<bool> tests_by_name(const Workspace& workspace);

}  // namespace twolane::analyzer

// Neither a name nor a framework proves that a file is a test. Production files can have names like blood_test.cpp, and
// can contain doctest cases.
#pragma once

#include "link/workspace.hpp"

namespace twolane::analyzer {

bool is_named_as_test(const std::string& path);
bool is_in_test_folder(const std::string& path);

// For each member, whether its framework, its name or its target's name says that it is a test, and nothing shows it
// to be in a product.
std::vector<bool> apparent_tests(const Workspace& workspace);

}  // namespace twolane::analyzer

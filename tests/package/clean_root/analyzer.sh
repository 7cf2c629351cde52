# shellcheck shell=bash
# Each of the analyzer's three programs reports a finding, and so does a CMake build.
# shellcheck source=tests/package/clean_root/steps.sh
source /package/clean_root/steps.sh

# The project that is checked needs its own standard library.
apt_install /dist/twolane-common_*.deb /dist/twolane-analyzer_*.deb libstdc++-12-dev
enter_shop
expect 1 "$finding" twolane-check
expect 0 write.*baseline zcat /usr/share/man/man1/twolane-check.1.gz
expect 0 compile.*commands zcat /usr/share/man/man1/twolane-clangd.1.gz
# clangd's --check logs only errors.
echo "WarningsAsErrors: twolane-*" >.clang-tidy
expect 3 'twolane-non-domain-throw.* Line 7' twolane-clangd --check=order.cpp

tidy=$(dpkg-query -W -f '${Recommends}' twolane-analyzer)
apt_install "$tidy" g++ cmake make
expect 1 "$finding" "$tidy" -load /usr/lib/twolane/twolane-tidy-*.so --checks='-*,twolane-*' order.cpp
expect 0 'Generating done' cmake -B build
expect 2 "$finding" cmake --build build

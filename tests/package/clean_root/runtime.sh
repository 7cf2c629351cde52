# shellcheck shell=bash
# A service builds and runs with libtwolane-dev and its dependencies alone.
# shellcheck source=tests/package/clean_root/steps.sh
source /package/clean_root/steps.sh

apt_install /dist/twolane-common_*.deb /dist/libtwolane-dev_*.deb g++ cmake make
cd /package/service
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(service CXX)
find_package(twolane 0.2 REQUIRED COMPONENTS ${components})
add_executable(service main.cpp)
list(TRANSFORM components PREPEND twolane:: OUTPUT_VARIABLE targets)
target_link_libraries(service PRIVATE twolane::runtime ${targets})
END
expect 0 'Generating done' cmake -B build
expect 0 'Built target service' cmake --build build
expect 0 '^250 rejected: overdrawn$' build/service

# Each further component names the package that it lacks, and links once that is installed.
expect 1 libpq-dev cmake -B build -Dcomponents=postgres
apt_install libpq-dev libsqlite3-dev prometheus-cpp-dev
expect 0 'Generating done' cmake -B build -Dcomponents='postgres;sqlite;prometheus'
expect 0 'Built target service' cmake --build build

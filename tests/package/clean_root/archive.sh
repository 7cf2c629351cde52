# shellcheck shell=bash
# twolane-check runs from its archive with no LLVM installed, wherever the archive's folder is moved.
# shellcheck source=tests/package/clean_root/steps.sh
source /package/clean_root/steps.sh

tar -xzf /dist/twolane-check-*.tar.gz -C /tmp
expect 0 '^twolane-check [0-9]' /tmp/twolane-check-*/bin/twolane-check --version

# The project that is checked needs its own standard library.
apt_install libstdc++-12-dev
expect 1 'no packages found' dpkg-query -W '*llvm*'
enter_shop
expect 1 "$finding" /tmp/twolane-check-*/bin/twolane-check

mv /tmp/twolane-check-* '/opt/other place'
ln -s '/opt/other place/bin/twolane-check' /usr/bin
expect 1 "$finding" twolane-check
sed -i 's/if (quantity < 1) throw.*//' order.cpp
expect 0 '1 handler' twolane-check

# shellcheck shell=bash
# The operator's tool lists and replays a parked message on the broker whose URL is given.
# shellcheck source=tests/package/clean_root/steps.sh
source /package/clean_root/steps.sh

apt_install /dist/twolane-common_*.deb /dist/twolane_*.deb
expect 0 '^twolane [0-9]' twolane --version
expect 0 'TWOLANE ERRORS REPLAY' zcat /usr/share/man/man1/twolane.1.gz

apt_install amqp-tools
export TWOLANE_URL=$1
for queue in shop.error shop/work; do amqp-declare-queue --url "$1" --durable --queue "$queue"; done
amqp-publish --url "$1" --routing-key shop.error --body '{"order":7}' \
  --header 'twolane-queue: shop/work' --header 'twolane-exception-type: std::out_of_range'
expect 0 std::out_of_range twolane --service shop errors list
expect 0 '[Rr]eplayed' twolane --service shop errors replay --all
expect 0 '"order":7' amqp-get --url "$1" --queue shop/work

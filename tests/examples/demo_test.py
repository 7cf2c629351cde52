"""Runs the demo command given as arguments, and reads its output as a newcomer would."""

import json
import re
import socket
import subprocess
import sys
import unittest
from pathlib import Path

COMMAND = sys.argv[1:]
CHECKOUT = Path(__file__).resolve().parents[2]

SENT = [("gateway", "place_order", "sent"), ("orders", "place_order", "handled")]


def approved(order):
    return [("orders", "products_reserved", "handled"),
            ("gateway", "order_approved", f"matched by correlation id: {order} APPROVED")]


def setUpModule():
    global OUTPUT
    result = subprocess.run(COMMAND, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    OUTPUT = result.stdout
    print(OUTPUT, flush=True)
    result.check_returncode()


def way(correlation_id):
    return re.findall(rf"^  {correlation_id}  (\S+) +(\S+) +(.*)$", OUTPUT, re.MULTILINE)


class Shop(unittest.TestCase):
    maxDiff = None

    def test_an_order_in_stock_is_approved(self):
        self.assertEqual(way("req-1"), SENT + [("products", "reserve_products", "handled")] + approved("order-1"))

    def test_an_order_out_of_stock_is_rejected_once_and_the_gateway_matches_the_rejection(self):
        self.assertEqual(way("req-2"), SENT + [
            ("products", "reserve_products", "domain lane: rejected as insufficient_stock, no retry"),
            ("gateway", "reserve_products_rejected",
             "matched by correlation id: order-2 REJECTED: only 1 monitor in stock")])

    def test_an_order_that_fails_twice_is_approved_at_the_third_attempt(self):
        retry = ("products", "reserve_products",
                 "infrastructure lane: retry in 500 ms (the warehouse database timed out)")
        handled = ("products", "reserve_products", "handled at attempt 3")
        self.assertEqual(way("req-3"), SENT + [retry, retry, handled] + approved("order-3"))

    def test_an_order_that_meets_a_bug_is_parked_and_the_gateway_hears_the_fault(self):
        self.assertEqual(way("req-4"), SENT + [
            ("products", "reserve_products",
             "infrastructure lane: parked in products.error (the stock of lamp is negative)"),
            ("gateway", "reserve_products_faulted", "matched by correlation id: FAILED: reserve_products_error")])

    def test_a_command_that_is_delivered_twice_is_answered_the_same_though_the_stock_is_gone(self):
        first = SENT + [("products", "reserve_products", "handled")] + approved("order-5")
        again = [(service, message, what.replace("handled", "a repeat: its stored outcome went out again"))
                 for service, message, what in first]
        self.assertEqual(way("req-5"), first + again)

    def test_an_order_that_is_not_paid_in_time_is_canceled_and_its_products_are_released(self):
        handled = [("products", "reserve_products"), ("orders", "products_reserved"), ("orders", "payment_overdue"),
                   ("products", "release_products"), ("orders", "products_released")]
        self.assertEqual(way("req-6"), SENT + [(*step, "handled") for step in handled] + [
            ("gateway", "order_canceled", "matched by correlation id: order-6 CANCELED")])

    def test_each_step_stands_under_its_own_order(self):
        for number, section in enumerate(re.split(r"^Order \d: ", OUTPUT, flags=re.MULTILINE)[1:], start=1):
            self.assertEqual(set(re.findall(r"^  (req-\d)  ", section, re.MULTILINE)), {f"req-{number}"})

    def test_each_failure_is_logged_once_with_its_lane(self):
        logged = [(re.search(r"req-\d", line)[0], re.search(r"error-type=(\w+)", line)[1],
                   re.search(r"outcome=(\w+)", line)[1]) for line in OUTPUT.splitlines() if "error-type=" in line]
        self.assertEqual(logged, [("req-2", "domain", "rejected"), ("req-3", "infrastructure", "retried"),
                                  ("req-3", "infrastructure", "retried"), ("req-4", "infrastructure", "parked")])


class Checks(unittest.TestCase):
    def test_the_two_mistakes_are_reported_at_their_lines_and_nothing_else_is(self):
        warnings = re.findall(r"^(\S+):(\d+):\d+: warning: .*\[([\w-]+)\]$", OUTPUT, re.MULTILINE)
        flawed = "examples/shop/flawed/products.cpp"
        self.assertEqual([(file, check) for file, _, check in warnings],
                         [(flawed, "twolane-non-domain-throw"), (flawed, "twolane-missing-on-error")])
        source = (CHECKOUT / flawed).read_text().splitlines()
        throw, subscription = (source[int(line) - 1] for _, line, _ in warnings)
        self.assertIn('throw std::runtime_error("cart is empty")', throw)
        self.assertIn("subscribe_command<ReleaseProducts>", subscription)


class OnRabbitMq(unittest.TestCase):
    def test_the_parked_message_is_whole_in_the_error_queue(self):
        parked = json.loads(re.search(r"in the queue products\.error.*\n(.*)", OUTPUT)[1])
        self.assertEqual(parked, {"order_id": "order-4", "cart": [{"product": "lamp", "quantity": 1}]})

    def test_the_services_were_separate_processes_and_have_ended(self):
        pids = set(re.findall(r"service is process (\d+)", OUTPUT))
        self.assertEqual(len(pids), 2)
        self.assertEqual([pid for pid in pids if Path("/proc", pid).exists()], [])

    def test_the_broker_is_stopped(self):
        port = int(re.search(r"listens on 127\.0\.0\.1:(\d+)", OUTPUT)[1])
        with self.assertRaises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", port)).close()


if __name__ == "__main__":
    suites = ["Shop"]
    if Path(COMMAND[0]).name == "demo":
        suites.append("Checks")
    if "--rabbitmq" in COMMAND:
        suites.append("OnRabbitMq")
    unittest.main(argv=sys.argv[:1] + suites)

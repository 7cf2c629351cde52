"""Scrapes the service whose executable is the argument, with Prometheus's own Python parser."""

import http.client
import json
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import pika
from prometheus_client.parser import text_string_to_metric_families

from vhost import new_vhost, rabbitmqctl

PATIENCE = 120


class Scraping(unittest.TestCase):
    """One service serves all the tests, so each looks at how far a series moves."""

    @classmethod
    def setUpClass(cls):
        cls.url = new_vhost()
        cls.log = Path(cls.enterClassContext(tempfile.TemporaryDirectory()), "log")
        cls.service = cls.enterClassContext(subprocess.Popen(
            [sys.argv[1], cls.url, "127.0.0.1:0"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0))
        cls.addClassCleanup(cls.service.kill)
        cls.port = next(int(line) for line in cls.service.stdout if line.strip().isdigit())
        # spdlog writes to standard output too.
        cls.enterClassContext(subprocess.Popen(["cat"], stdin=cls.service.stdout,
                                               stdout=cls.enterClassContext(cls.log.open("wb"))))
        cls.addClassCleanup(cls.service.kill)

    def setUp(self):
        self.connection = pika.BlockingConnection(pika.URLParameters(self.url + "?heartbeat=0"))
        self.addCleanup(lambda: self.connection.is_open and self.connection.close())
        self.channel = self.connection.channel()
        self.before = self.scrape()

    def scrape(self):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request("GET", "/metrics")
        text = connection.getresponse().read().decode()
        connection.close()
        return [sample for family in text_string_to_metric_families(text) for sample in family.samples]

    def values(self, name, samples=None, **labels):
        labels["service"] = "products"
        return [sample.value for sample in (self.scrape() if samples is None else samples)
                if sample.name == f"twolane_{name}" and labels.items() <= sample.labels.items()]

    def rise(self, name, **labels):
        labels["topic"] = "metered.work"
        return sum(self.values(name, **labels)) - sum(self.values(name, self.before, **labels))

    def await_equal(self, read, expected):
        deadline = time.monotonic() + PATIENCE
        while read() != expected and time.monotonic() < deadline:
            time.sleep(0.02)
        self.assertEqual(read(), expected)

    def await_rise(self, name, expected, **labels):
        self.await_equal(lambda: self.rise(name, **labels), expected)

    def send(self, end, code=""):
        self.channel.basic_publish("metered", "metered.work", json.dumps({"end": end, "code": code}))

    def test_attempts_are_counted_by_outcome_and_retries_by_category(self):
        for end in ("well", "well", "transient", "semi-transient"):
            self.send(end)
        self.channel.basic_publish("metered", "metered.work", "not JSON")
        for outcome, count in [("handled", 2), ("retried", 3), ("parked", 3), ("requeued", 0)]:
            self.await_rise("messages_total", count, outcome=outcome)
        self.await_rise("retries_total", 2, category="transient")
        self.await_rise("retries_total", 1, category="semi-transient")
        # The body that does not decode reached no handler.
        self.await_rise("handler_duration_seconds_count", 7)
        self.assertEqual(self.values("messages_total", topic="metered.work", outcome="requeued"), [0])

    def test_rejections_are_counted_by_code_within_a_bound_and_the_unheard_apart(self):
        awkward = 'a"b\\c\nd}'
        self.send("reject", awkward)
        self.send("garble")
        self.await_rise("unheard_rejections_total", 2)

        listener = self.channel.queue_declare("", exclusive=True).method.queue
        self.channel.queue_bind(listener, "metered", "metered.work_rejected")
        for number in range(60):
            self.send("reject", f"code-{number}")
        self.send("reject", awkward)
        self.await_rise("rejections_total", 63)
        self.assertEqual(len(self.values("rejections_total")), 51)
        self.assertEqual(self.values("rejections_total", code=awkward), [2])
        self.assertEqual(self.values("rejections_total", code="(other)"), [12])
        self.assertEqual(self.rise("unheard_rejections_total"), 2)
        self.assertLess(max(len(sample.labels.get("code", "")) for sample in self.scrape()), 200)

    def test_a_likely_business_rule_is_counted_by_its_place(self):
        self.channel.basic_publish("metered", "metered.loan", '{"amount":500}')
        self.await_equal(lambda: self.values("likely_business_rules_total", topic="metered.loan"), [1])
        [sample] = [sample for sample in self.scrape() if "thrown_at" in sample.labels]
        self.assertIn("metered", sample.labels["thrown_at"])
        self.assertEqual(self.values("refusing_routes"), [0])

    def test_a_running_handler_is_in_flight_and_its_time_is_counted(self):
        self.send("hold")
        self.await_equal(lambda: self.values("messages_in_flight"), [1])
        self.service.stdin.write(b"go\n")
        self.await_rise("handler_duration_seconds_count", 1)
        self.assertGreater(self.rise("handler_duration_seconds_sum"), 0.099)
        self.assertLess(self.rise("handler_duration_seconds_sum"), PATIENCE)
        self.await_equal(lambda: self.values("messages_in_flight"), [0])

    def test_an_open_breaker_shows_and_the_service_stays_ready(self):
        self.assertEqual(self.values("breaker_open", topic="metered.query"), [0])
        for _ in range(2):
            self.channel.basic_publish("metered", "metered.query", '{"fail":true}')
        self.await_equal(lambda: self.values("breaker_open", topic="metered.query"), [1])
        self.assertEqual(self.values("ready"), [1])

    def test_the_log_reaches_spdlog_at_its_levels(self):
        self.send("transient")
        self.await_rise("messages_total", 1, outcome="parked")
        self.await_equal(lambda: "outcome=parked category=transient" in self.log.read_text(), True)
        self.assertRegex(self.log.read_text(), r"\[warning\] service=products topic=metered.work .*outcome=retried")
        self.assertRegex(self.log.read_text(), r"\[error\] service=products topic=metered.work .*outcome=parked")

    def test_without_its_broker_the_service_is_neither_connected_nor_ready(self):
        """Its name makes it the last."""
        def state():
            return self.values("connected") + self.values("ready") + self.values("blocked")
        self.assertEqual(state(), [1, 1, 0])
        self.connection.close()
        rabbitmqctl("delete_vhost", self.url.rpartition("/")[2])
        self.await_equal(state, [0, 0, 0])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

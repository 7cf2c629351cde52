"""Follows traces through processes of the program that is the argument."""

import json
import queue
import subprocess
import sys
import threading
import unittest

import pika

from vhost import new_vhost

PATIENCE = 120
TRACE, SPAN = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"


class Traced(subprocess.Popen):
    def __init__(self, url, role):
        super().__init__([sys.argv[1], url, role], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        assert self.stdout.readline() == "ready\n"
        self.lines = queue.Queue()
        self.reader = threading.Thread(target=lambda: [self.lines.put(line) for line in self.stdout])
        self.reader.start()

    def spans(self, count):
        return [json.loads(self.lines.get(timeout=PATIENCE)) for _ in range(count)]

    def attempts(self, count):
        """Returns the attempts' spans, having checked that each was active in its handler."""
        spans = self.spans(2 * count)
        assert [query["parent"] for query in spans[::2]] == [attempt["id"] for attempt in spans[1::2]], spans
        return spans[1::2]

    def stop(self):
        self.stdin.close()
        status = self.wait(PATIENCE)
        self.reader.join()
        self.stdout.close()
        assert status == 0, status


class Tracing(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.url = new_vhost()

    def setUp(self):
        connection = pika.BlockingConnection(pika.URLParameters(self.url + "?heartbeat=0"))
        self.addCleanup(connection.close)
        self.channel = connection.channel()
        self.addCleanup(self.channel.queue_delete, "gateway/traced.reserve_rejected")

    def start(self, role):
        process = Traced(self.url, role)
        self.addCleanup(process.stop)
        return process

    def ask(self, script, answer_topic, **headers):
        """Sends the command as a program with no twolane would. Returns the answer's headers and body."""
        answers = self.channel.queue_declare("", exclusive=True).method.queue
        self.channel.queue_bind(answers, "traced", answer_topic)
        self.channel.basic_publish("traced", "traced.reserve", json.dumps({"script": script}),
                                   pika.BasicProperties(message_id="m1", correlation_id="c1", headers=headers))
        _, properties, body = next(self.channel.consume(answers, auto_ack=True, inactivity_timeout=PATIENCE))
        self.channel.cancel()
        return properties.headers, json.loads(body)

    def test_command_retries_and_rejection_form_one_trace_across_processes(self):
        products, gateway = self.start("products"), self.start("gateway")
        print(json.dumps({"script": ["fail", "fail", "reject"]}), file=gateway.stdin, flush=True)
        attempts = products.attempts(3)
        checkout, hearing = sorted(gateway.spans(2), key=lambda span: span["name"])

        self.assertEqual({span["trace"] for span in [*attempts, hearing]}, {checkout["trace"]})
        self.assertEqual([span["parent"] for span in attempts], [checkout["id"]] * 3)
        self.assertEqual(hearing["parent"], attempts[2]["id"])
        self.assertEqual([(span["name"], span["twolane.attempt"], span["error"], span["error-type"],
                           span["twolane.outcome"]) for span in attempts], [
            ("executing-handler", 1, True, "infrastructure", "retried"),
            ("executing-handler", 2, True, "infrastructure", "retried"),
            ("executing-handler", 3, True, "domain", "rejected")])
        self.assertIn("traced", attempts[0]["exception"].pop("exception.stacktrace"))
        self.assertEqual(attempts[0]["exception"], {
            "exception.type": "twolane::InfrastructureError", "exception.message": "the database said \ufffd"})
        self.assertEqual(attempts[2]["twolane.code"], "out_of_stock")
        for span in attempts:
            self.assertRegex(span["twolane.thrown_at"], r"traced.cpp:\d+$")

    def test_a_success_has_the_messaging_attributes_and_hands_on_its_context(self):
        products = self.start("products")
        headers, event = self.ask(["well"], "traced.reserved", traceparent=f"00-{TRACE}-{SPAN}-01",
                                  tracestate="shop=1", baggage="tenant=acme")
        [span] = products.attempts(1)
        self.assertEqual(span, {
            "name": "executing-handler", "trace": TRACE, "parent": SPAN, "id": span["id"], "consumer": True,
            "error": False, "messaging.system": "rabbitmq", "messaging.operation.name": "process",
            "messaging.operation.type": "process", "messaging.message.id": "m1",
            "messaging.destination.name": "traced:traced.reserve:products/traced.reserve",
            "messaging.rabbitmq.destination.routing_key": "traced.reserve",
            "messaging.message.conversation_id": "c1", "twolane.attempt": 1, "twolane.outcome": "handled"})
        self.assertEqual((headers["traceparent"], headers["tracestate"], headers["baggage"], event["tenant"]),
                         (f"00-{TRACE}-{span['id']}-01", "shop=1", "tenant=acme", "acme"))

    def test_the_retries_and_the_fault_of_an_untraced_command_join_its_first_attempt(self):
        products = self.start("products")
        for headers in ({}, {"traceparent": "garbage"}, {"traceparent": 7}):
            fault, _ = self.ask(["fail", "break"], "traced.reserve_faulted", **headers)
            first, second = products.attempts(2)
            self.assertEqual((first["parent"], second["parent"]), ("0" * 16, first["id"]))
            self.assertEqual((second["twolane.outcome"], second["twolane.category"]), ("parked", "persistent"))
            self.assertIn(first["trace"], fault["traceparent"])

    def test_a_trace_that_is_not_sampled_is_passed_on_and_not_recorded(self):
        products = self.start("products")
        headers, _ = self.ask(["well"], "traced.reserved", traceparent=f"00-{TRACE}-{SPAN}-00")
        self.assertRegex(headers["traceparent"], f"00-{TRACE}-[0-9a-f]{{16}}-00")
        self.ask(["well"], "traced.reserved")
        self.assertNotEqual(products.attempts(1)[0]["trace"], TRACE)

    def test_with_no_sdk_the_context_is_passed_on_unchanged(self):
        self.start("products-without-sdk")
        headers, _ = self.ask(["well"], "traced.reserved", traceparent=f"00-{TRACE}-{SPAN}-01", tracestate="shop=1")
        self.assertEqual((headers["traceparent"], headers["tracestate"]), (f"00-{TRACE}-{SPAN}-01", "shop=1"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

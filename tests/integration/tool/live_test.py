"""send and watch."""

import json
import signal
import unittest

import pika

from tool_case import HOSTILE, PATIENCE, ToolCase

ORDER = "billing.price_order"


class LiveCase(ToolCase):
    def setUp(self):
        super().setUp()
        self.channel.exchange_declare("shop", "topic", durable=True)
        self.channel.confirm_delivery()

    def has_taker(self, topic):
        try:
            self.channel.basic_publish("shop", topic, b"{}", mandatory=True)
        except pika.exceptions.UnroutableError:
            return False
        return True


class Sending(LiveCase):
    def start_sending(self, *options):
        """Returns the tool, and the properties of its command, which the test now has to answer."""
        queue = self.declare(f"{self.service}/shop.order")
        self.channel.queue_bind(queue, "shop", "shop.order")
        sender = self.start("send", "shop.order", "{}", "--timeout", str(PATIENCE), *options)
        _, properties, _ = next(self.channel.consume(queue, auto_ack=True, inactivity_timeout=PATIENCE))
        self.channel.cancel()
        return sender, properties

    def test_it_prints_the_event_the_rejection_or_the_fault(self):
        self.start_billing()
        output, _ = self.tool("send", ORDER, "-", answer=b'{"product":"cable","quantity":3}')
        self.assertRegex(output, r'^answered  billing.order_priced  \{.*"cents":1500.*\}\n$')
        output, _ = self.tool("send", ORDER, '{"product":"cable","quantity":0}', status=3)
        self.assertRegex(output, f'^rejected  {ORDER}_rejected .*"empty_order"')
        result = json.loads(self.tool("--json", "send", ORDER, "{}", "--correlation-id", "c1", status=4)[0])
        self.assertEqual((result["outcome"], result["correlation_id"], [event["topic"] for event in result["events"]]),
                         ("faulted", "c1", [f"{ORDER}_faulted"]))

    def test_a_command_that_no_queue_takes_is_an_error_and_creates_nothing(self):
        for topic in ("shop.ordr", "shpo.order"):
            self.assertIn("no queue takes it", self.tool("send", topic, "{}", status=1)[1])
        self.assertFalse(self.exists("exchange", "shpo"))

    def test_while_it_waits_it_is_no_taker_of_other_commands(self):
        sender, _ = self.start_sending()
        self.assertFalse(self.has_taker("shop.cancel"))
        self.assertIsNone(sender.poll())

    def test_it_is_no_taker_of_a_command_that_follows_from_its_own(self):
        self.start_billing()
        output, _ = self.tool("send", ORDER, '{"product":"cable","quantity":5000}', status=4)
        self.assertRegex(output, f"^faulted  {ORDER}_faulted .*\n$")
        self.await_true(self.parked_ids)
        self.assertIn("billing.ask_for_quote", self.errors_tool("export")[0])

    def test_another_librarys_answer_on_another_exchange_is_matched_by_correlation_id(self):
        self.channel.exchange_declare("depot", "topic", durable=True)
        sender, command = self.start_sending("--expect", "depot.refused")
        for correlation_id, reason in [("another", "not ours"), (command.correlation_id, "\x9b")]:
            self.channel.basic_publish("depot", "depot.refused", f'{{"code":"no","reason":"{reason}"}}'.encode(),
                                       pika.BasicProperties(correlation_id=correlation_id))
        self.assertEqual(self.ended(sender, status=3)[0], 'rejected  depot.refused  {"code":"no","reason":"\\u009b"}\n')

    def test_silence_is_a_timeout_unless_no_answer_is_awaited(self):
        queue = self.declare(f"{self.service}/shop.order")
        self.channel.queue_bind(queue, "shop", "shop.order")
        self.assertIn("no answer", self.tool("send", "shop.order", '{ "a": 1 }', "--timeout", "0.1", status=5)[1])
        self.assertEqual(json.loads(self.tool("send", "shop.order", "2", "--no-wait", "--json")[0])["outcome"], "sent")
        self.assertEqual([body for _, body in self.drain(queue)], [b'{ "a": 1 }', b"2"])

    def test_a_bad_topic_or_body_is_named(self):
        self.assertIn("not JSON at byte 2", self.tool("send", "shop.order", "{a}", status=2)[1])
        self.assertIn("malformed topic", self.tool("send", "order", "{}", status=2)[1])


class Watching(LiveCase):
    def start_watching(self, *arguments):
        watcher = self.start("watch", *arguments)
        self.assertIn(b"gives its sender no error", watcher.stderr.readline())
        return watcher

    def test_it_shows_the_named_topics_live_and_binds_no_other(self):
        watcher = self.start_watching("shop.placed", "shop.order_rejected")
        self.assertFalse(self.has_taker("shop.order"))
        self.channel.basic_publish("shop", "shop.placed", b'{"a":1}', pika.BasicProperties(correlation_id="c1"))
        self.assertRegex(watcher.stdout.readline(), rb'Z  shop.placed  c1  \{"a":1\}\n')
        self.channel.basic_publish("shop", "shop.order_rejected", HOSTILE.encode(),
                                   pika.BasicProperties(correlation_id=HOSTILE))
        self.assert_harmless(watcher.stdout.readline().decode())
        watcher.send_signal(signal.SIGINT)
        self.ended(watcher)

    def test_a_pattern_is_refused_unless_commands_are_asked_for(self):
        self.assertIn("--include-commands", self.tool("watch", "shop.#", status=2)[1])
        self.assertIn("only the last word", self.tool("watch", "#", "--include-commands", status=2)[1])
        watcher = self.start_watching("shop.*", "--include-commands", "--count", "1", "--json")
        self.assertTrue(self.has_taker("shop.order"))
        self.assertEqual(json.loads(self.ended(watcher)[0])["topic"], "shop.order")

    def test_a_killed_watcher_does_not_linger_as_a_taker(self):
        watcher = self.start_watching("shop.placed")
        self.assertTrue(self.has_taker("shop.placed"))
        watcher.kill()

        def is_returned():
            try:
                return not self.has_taker("shop.placed")
            except pika.exceptions.NackError:  # it was routed to the queue while the broker deleted that queue
                return False

        self.await_true(is_returned)

    def test_a_mistyped_exchange_is_an_error_and_is_not_created(self):
        self.assertIn('there is no exchange "sohp"', self.tool("watch", "sohp.placed", status=1)[1])
        self.assertFalse(self.exists("exchange", "sohp"))


if __name__ == "__main__":
    unittest.main()

"""What the tool's tests share: a vhost, an error queue to fill, and ways to run the tool."""

import functools
import json
import os
import subprocess
import tempfile
import time
import unittest
import uuid
from pathlib import Path

import pika

from vhost import new_vhost

TOOL = os.environ["TWOLANE_TOOL"]
PATIENCE = 120
QUORUM = {"x-queue-type": "quorum", "x-delivery-limit": 2_000_000_000}
# Sets the title, clears the screen in two ways, rings, overwrites the line, and turns the text around.
HOSTILE = "\x1b]0;owned\x07\x1b[2J\x9b2J\r\x7f\u202e"

vhost_url = functools.cache(new_vhost)


class ToolCase(unittest.TestCase):
    def setUp(self):
        self.url = vhost_url()
        self.environment = os.environ | {"TWOLANE_URL": self.url, "TERM": "xterm"}
        self.connection = pika.BlockingConnection(pika.URLParameters(self.url + "?heartbeat=0"))
        self.addCleanup(self.connection.close)
        self.channel = self.connection.channel()
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.service = f"s{uuid.uuid4().hex[:8]}"
        self.errors = self.declare(f"{self.service}.error", QUORUM)

    def declare(self, queue, arguments=None):
        self.channel.queue_declare(queue, durable=True, arguments=arguments)
        self.addCleanup(self.channel.queue_delete, queue)
        return queue

    def exists(self, kind, name):
        channel = self.connection.channel()
        try:
            getattr(channel, f"{kind}_declare")(name, passive=True)
        except pika.exceptions.ChannelClosedByBroker as refusal:
            return refusal.reply_code != 404
        channel.close()
        return True

    def park(self, ids, body=b"{}", topic="shop.order", exception="std::out_of_range", queue="nowhere", headers=None,
             **properties):
        """Puts a message for each id in the error queue, as a service would."""
        headers = {"twolane-queue": queue, "twolane-exchange": topic.rpartition(".")[0], "twolane-routing-key": topic,
                   "twolane-attempts": 4, "twolane-category": "transient", "twolane-exception-type": exception,
                   "twolane-exception-message": "it broke", "twolane-failed-at": "2020-01-02T03:04:05Z",
                   **(headers or {})}
        # One confirm for each message is too slow for thousands. The last one's covers those before it.
        channel = self.connection.channel()
        ids = list(ids)
        for number, message_id in enumerate(ids, 1):
            if number == len(ids):
                channel.confirm_delivery()
            channel.basic_publish("", self.errors, body, pika.BasicProperties(
                message_id=str(message_id), headers=headers, delivery_mode=2, **properties))
        channel.close()

    def drain(self, queue):
        """Empties a queue without the tool, and returns the properties and body of each message."""
        channel = self.connection.channel()
        method, properties, body = channel.basic_get(queue, auto_ack=True)
        taken = [(properties, body)] if method else []
        if method and method.message_count:
            # Without the limit, a message that arrives meanwhile would be taken and not returned.
            channel.basic_qos(prefetch_count=method.message_count)
            for delivery, properties, body in channel.consume(queue, inactivity_timeout=PATIENCE):
                self.assertIsNotNone(delivery, "the queue holds fewer than it said")
                taken.append((properties, body))
                if len(taken) > method.message_count:
                    break
            channel.cancel()
            channel.basic_ack(delivery.delivery_tag, multiple=True)
        channel.close()
        return taken

    def drain_ids(self, queue):
        return [properties.message_id for properties, _ in self.drain(queue)]

    def await_true(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline, "the test waited in vain")
            time.sleep(0.02)

    def start(self, *arguments, program=TOOL, **streams):
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        process = self.enterContext(subprocess.Popen([program, *arguments], env=self.environment, **streams))
        self.addCleanup(process.kill)
        return process

    def start_errors(self, *arguments, **streams):
        return self.start("--service", self.service, "errors", *arguments, **streams)

    def ended(self, process, status=0, answer=b""):
        """Returns the output and the errors."""
        output, errors = (text.decode() for text in process.communicate(answer, timeout=PATIENCE))
        self.assertEqual(process.returncode, status, output + errors)
        return output, errors

    def tool(self, *arguments, **expected):
        return self.ended(self.start(*arguments), **expected)

    def errors_tool(self, *arguments, **expected):
        return self.ended(self.start_errors(*arguments), **expected)

    def errors_json(self, *arguments, **expected):
        return [json.loads(line) for line in self.errors_tool(*arguments, "--json", **expected)[0].splitlines()]

    def parked_ids(self):
        return [line["id"] for line in self.errors_json("list", "--each")]

    def start_billing(self):
        """Returns its price list."""
        prices = self.scratch / "prices"
        prices.write_text("cable 500\n")
        self.addCleanup(self.channel.queue_delete, f"{self.service}/billing.price_order")
        service = self.start(self.url, self.service, prices, program=os.environ["TWOLANE_BILLING"],
                             stderr=subprocess.DEVNULL)
        self.assertEqual(service.stdout.readline(), b"ready\n")
        return prices

    def assert_harmless(self, text):
        self.assertIn("\\u001b]0;owned", text)
        self.assertEqual(set(text) & set("\x1b\x07\x9b\r\x7f\u202e"), set())

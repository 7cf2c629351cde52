"""What each fault test starts from: names of its own on a broker, and a pika client to act and look with."""

import json
import os
import tempfile
import unittest
import uuid
from collections import namedtuple
from pathlib import Path

import pika

from proxy import Proxy
from service import Service
from waiting import until

MAX_BODY = 16 << 20
Message = namedtuple("Message", "topic properties body")


def connect(url):
    parameters = pika.URLParameters(url)
    # A test that waits does not serve its connection.
    parameters.heartbeat = 0
    parameters.socket_timeout = parameters.stack_timeout = 120
    return pika.BlockingConnection(parameters)


def new_scope():
    return "t" + uuid.uuid4().hex[:8]


def ids_of(messages):
    return sorted(json.loads(message.body)["id"] for message in messages)


def numbered(count, prefix="n"):
    return [f"{prefix}{number:04}" for number in range(count)]


class Scene(unittest.TestCase):
    def broker_url(self):
        return Path(os.environ["TWOLANE_TEST_BROKER"], "url").read_text().strip()

    def setUp(self):
        self.url = self.broker_url()
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="twolane-faults-")))
        self.services = []
        self.scope = new_scope()
        self.topic = f"{self.scope}.job"
        self.work_queue = f"{self.scope}/{self.topic}"
        self.delay_queue = f"{self.scope}/delay/30ms"
        self.error_queue = f"{self.scope}.error"
        self.suspect_queue = f"{self.scope}.suspect"
        self.gate = str(self.folder / "gate")

        self.connection = self.enterContext(connect(self.url))
        self.channel = self.connection.channel()
        self.channel.confirm_delivery()
        for exchange in (self.scope, f"{self.scope}.out"):
            self.channel.exchange_declare(exchange, "topic", durable=True)
        self.outcomes = self.channel.queue_declare("", exclusive=True).method.queue
        self.channel.queue_bind(self.outcomes, f"{self.scope}.out", "#")

    def service(self, **settings):
        """A service that is launched, and may not be up yet."""
        defaults = {"url": self.url, "scope": self.scope, "service": self.scope, "connect_timeout": 120_000,
                    "stop_timeout": 100_000}
        service = Service(self.folder, **{**defaults, **settings}).launch()
        self.services.append(service)
        self.addCleanup(service.close)
        # A test that fails must not leave a handler for `stop` to wait for.
        self.addCleanup(self.open_gate)
        return service

    def start(self, **settings):
        service = self.service(**settings)
        service.await_health(ready=True)
        return service

    def failure_to_start(self, **settings):
        service = self.service(**settings)
        service.await_exit(3)
        return service.log()

    def proxy(self, url=None, accepting=True):
        proxy = Proxy(url or self.url, accepting)
        self.addCleanup(proxy.close)
        return proxy

    def open_gate(self):
        Path(self.gate).touch()

    def publish(self, body, queue=None, **properties):
        """Through the exchange, or straight to `queue`."""
        self.channel.basic_publish("" if queue else self.scope, queue or self.topic, body,
                                   pika.BasicProperties(delivery_mode=2, **properties), mandatory=True)

    def send(self, job_id, properties=None, queue=None, **fields):
        self.publish(json.dumps({"id": job_id, **fields}), queue, **{"message_id": job_id, **(properties or {})})

    def send_all(self, ids, **fields):
        for job_id in ids:
            self.send(job_id, **fields)

    def drain(self, queue):
        messages = []
        while (got := self.channel.basic_get(queue, auto_ack=True))[0]:
            messages.append(Message(got[0].routing_key, *got[1:]))
        return messages

    def collect(self, queue, enough, what):
        messages = []

        def has_enough():
            messages.extend(self.drain(queue))
            return enough(messages)

        self.services[-1].until(has_enough, what)
        return messages

    def take(self, queue, count):
        messages = self.collect(queue, lambda got: len(got) >= count, f"{count} messages in {queue}")
        self.assertEqual(len(messages), count)
        return messages

    def take_parked(self):
        return self.take(self.error_queue, 1)[0]

    def await_outcomes(self, ids):
        """Waits for an outcome of each id, and for no other's. Repeats are allowed."""
        messages = self.collect(self.outcomes, lambda got: set(ids_of(got)) >= set(ids), f"{len(ids)} outcomes")
        self.assertEqual(set(ids_of(messages)), set(ids))
        return messages

    def status(self, queue):
        """Its message and consumer counts; None when it does not exist."""
        try:
            with self.connection.channel() as channel:
                return channel.queue_declare(queue, passive=True).method
        except pika.exceptions.ChannelClosedByBroker:
            return None

    def await_depth(self, queue, count):
        """A busy quorum queue is reported as empty, so one look proves nothing."""
        until(lambda: self.status(queue).message_count == count, f"{count} messages ready in {queue}")

    def assert_nothing_left(self, work_queue=None):
        """Stops the services, so that all they held is back, and expects nothing waiting or parked."""
        for service in self.services:
            if service.running():
                service.stop()
        for queue in (work_queue or self.work_queue, self.suspect_queue, self.error_queue):
            self.assertEqual([message.body[:200] for message in self.drain(queue)], [], queue)

"""What release 0.1.0 (commit 7c51944) left in a broker, opened by the present service and tool.

The files in fixtures/0.1.0 are recordings of that release's subject.cpp and tool on RabbitMQ 3.10, once for each type
of work queue. Do not edit them: a change that fails here needs a migration.

- <type>.json has the declarations that the service sent, and the messages that each queue held when it was killed. pika
  writes their arguments and headers with the same AMQP types as the release did. `returns` is how often a message had
  gone back to its queue.
- <type>-export.jsonl is the output of `twolane errors export`.
"""

import base64
import json
import os
import subprocess
from pathlib import Path

import pika

from scene import Scene, ids_of
from waiting import PATIENCE, until

FIXTURES = Path(__file__).parent / "fixtures/0.1.0"
RECORDED_SCOPE = "release01"
# The broker's own record of a message's deliveries, which differs between its versions.
BROKER_HEADERS = {"x-delivery-count", "x-acquired-count"}


def without_broker_headers(holder):
    headers = {name: value for name, value in holder["headers"].items() if name not in BROKER_HEADERS}
    return {**holder, "headers": headers}


def stored(message):
    """A message in the form of the fixtures."""
    properties = {name: value for name, value in vars(message.properties).items() if value is not None}
    properties = without_broker_headers(properties)
    try:
        return {"properties": properties, "body": message.body.decode()}
    except UnicodeDecodeError:
        return {"properties": properties, "body_base64": base64.b64encode(message.body).decode()}


def body_of(message):
    return message["body"].encode() if "body" in message else base64.b64decode(message["body_base64"])


def content_of(message):
    """What the sender gave a stored message, which every copy keeps."""
    headers = {name: value for name, value in message["properties"]["headers"].items()
               if not name.startswith("twolane-") or name.startswith("twolane-original-")}
    return {**message["properties"], "headers": headers, "body": body_of(message)}


class Upgrade:
    queue_type = None

    def fixture(self, suffix):
        return (FIXTURES / f"{self.queue_type}{suffix}").read_text().replace(RECORDED_SCOPE, self.scope)

    def restore(self):
        """Returns the recorded messages of each queue."""
        recording = json.loads(self.fixture(".json"))
        for exchange in recording["exchanges"]:
            self.channel.exchange_declare(**exchange)
        for queue in recording["queues"]:
            self.channel.queue_declare(**queue)
        for binding in recording["bindings"]:
            self.channel.queue_bind(**binding)
        for queue, messages in recording["messages"].items():
            for message in messages:
                self.channel.basic_publish(message["exchange"], message["routing_key"], body_of(message),
                                           pika.BasicProperties(**message["properties"]), mandatory=True)
                for _ in range(message["returns"]):
                    with self.connection.channel() as channel:
                        until(lambda: channel.basic_get(queue)[0], f"the message in {queue}")
                    self.await_depth(queue, 1)
        return recording["messages"]

    def start_present_service(self):
        # The recorded jobs wait for, or depend on, a file "gate" in the working directory.
        self.open_gate()
        return self.start(classic=self.queue_type == "classic", wrapper=("env", "-C", self.folder))

    def errors(self, *arguments, text=""):
        """Runs `twolane errors`, and returns the JSON values that it prints."""
        command = [os.environ["TWOLANE_TOOL"], "--url", self.url, "--service", self.scope, "--json", "errors"]
        result = subprocess.run([*command, *arguments], input=text, capture_output=True, text=True, timeout=PATIENCE)
        self.assertEqual(result.returncode, 0, result.stderr)
        return [json.loads(line) for line in result.stdout.splitlines()]

    def exported(self):
        return [json.loads(line) for line in self.fixture("-export.jsonl").splitlines()]

    def test_the_backlog_the_waiting_retries_and_the_suspect_end_rightly(self):
        recorded = self.restore()
        service = self.start_present_service()

        outcomes = self.await_outcomes(["queued", "refused", "replayed", "failed-once", "suspect"])
        self.assertEqual({json.loads(each.body)["id"]: json.loads(each.body) for each in outcomes}, {
            "queued": {"id": "queued", "text": "Grüße"},
            "refused": {"id": "refused", "code": "refused", "reason": "no"},
            "replayed": {"id": "replayed", "text": "gate"},
            "failed-once": {"id": "failed-once", "text": "later"},
            "suspect": {"id": "suspect", "text": "innocent"}})
        inputs = {each["properties"]["message_id"]: each for messages in recorded.values() for each in messages}
        for outcome in outcomes:
            cause = inputs[outcome.properties.headers["twolane-causation-id"]]
            self.assertEqual(ids_of([outcome]), [json.loads(cause["body"])["id"]])
            self.assertEqual(outcome.properties.correlation_id, cause["properties"]["correlation_id"])

        # The schedule has two retries, and "failed-twice" had spent both.
        *earlier, parked = map(stored, self.take(self.error_queue, len(recorded[self.error_queue]) + 1))
        self.assertEqual([(each["properties"], body_of(each)) for each in earlier],
                         [(each["properties"], body_of(each)) for each in recorded[self.error_queue]])
        self.assertEqual(content_of(parked), content_of(inputs["failed-twice"]))
        self.assertEqual(parked["properties"]["headers"]["twolane-attempts"], 3)
        self.assertEqual(parked["properties"]["headers"]["twolane-routing-key"], self.topic)

        self.assert_nothing_left()
        starts = service.entries("start")
        self.assertEqual(sorted((start["id"], start["attempt"]) for start in starts), [
            ("failed-once", 2), ("failed-twice", 3), ("queued", 1), ("refused", 1), ("replayed", 1), ("suspect", 1)])
        self.assertLessEqual({"replayed", "suspect"}, {start["id"] for start in starts if start["again"]})

    def test_parked_messages_are_listed_and_shown_as_the_release_exported_them(self):
        self.restore()
        exported = self.exported()
        self.assertEqual(len(exported), 3)
        [summary] = self.errors("list")
        self.assertEqual({group["exception_type"]: group["count"] for group in summary["groups"]},
                         {"twolane::InvariantError": 1, "twolane::InfrastructureError": 1, "twolane::CodecError": 1})
        for message in exported:
            [shown] = self.errors("show", message["id"])
            self.assertEqual(without_broker_headers({key: shown[key] for key in message}),
                             without_broker_headers(message))

    def test_parked_messages_are_replayed_whole(self):
        recorded = self.restore()
        self.start_present_service()
        self.await_outcomes(["queued", "refused", "replayed", "failed-once", "suspect"])
        self.await_depth(self.error_queue, 4)

        ids = [each["properties"]["message_id"] for each in recorded[self.error_queue]]
        [report] = self.errors("replay", *(f"--id={each}" for each in ids))
        self.assertEqual((report["replayed"], report["stayed"]), (3, 0))

        # One has its dependency back. The bug and the body that is not JSON fail again.
        self.await_outcomes(["outage"])
        parked = {each.properties.message_id: stored(each) for each in self.take(self.error_queue, 3)}
        for message_id, before in zip(ids, recorded[self.error_queue]):
            if message_id != "outage":
                self.assertEqual(content_of(parked[message_id]), content_of(before))
                self.assertEqual(parked[message_id]["properties"]["headers"]["twolane-replays"], 1)
        self.assert_nothing_left()

    def test_an_export_is_imported_whole_and_not_beside_its_originals(self):
        recorded = self.restore()[self.error_queue]
        export = self.fixture("-export.jsonl")
        self.assertEqual(self.errors("import", text=export), [{"imported": 0, "skipped": 3}])
        self.assertEqual(self.errors("discard", "--all", "--yes"), [{"discarded": 3}])
        self.assertEqual(self.errors("import", text=export), [{"imported": 3, "skipped": 0}])
        self.await_depth(self.error_queue, 3)
        self.assertEqual([(each["properties"], body_of(each)) for each in map(stored, self.drain(self.error_queue))],
                         [(each["properties"], body_of(each)) for each in recorded])


class QuorumQueue(Upgrade, Scene):
    queue_type = "quorum"


class ClassicQueue(Upgrade, Scene):
    queue_type = "classic"

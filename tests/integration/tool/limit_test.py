"""The tool under a policy whose delivery limit is three: a message is dropped when it goes back a fourth time."""

import os
import signal
import unittest
import uuid

from tool_case import QUORUM, ToolCase, vhost_url
from vhost import rabbitmqctl

LOOKS = 5


class DeliveryLimit(ToolCase):
    @classmethod
    def setUpClass(cls):
        cls.vhost = vhost_url().rpartition("/")[2]
        rabbitmqctl("set_policy", "-p", cls.vhost, "--apply-to", "queues", "house", "error$", '{"delivery-limit": 3}')

    def test_every_way_of_looking_keeps_each_message_whole_and_in_its_place(self):
        ids = [str(number) for number in range(40)]
        self.park(ids, body=b"\xff body", headers={"tenant": "acme"}, correlation_id="c", timestamp=5)
        first = self.errors_tool("export")[0]
        for _ in range(2):
            for command in ("list", "show 7", "replay --all --dry-run", "discard --all", "discard --id none --yes"):
                self.start_errors(*command.split()).communicate(b"n\n")
        self.assertEqual(self.errors_tool("export")[0], first)
        self.assertEqual(self.drain_ids(self.errors), ids)

    def test_messages_of_mixed_priority_are_each_seen_once(self):
        self.park(range(60), priority=9)
        self.park(range(60, 120))
        for _ in range(LOOKS):
            self.assertCountEqual(self.parked_ids(), map(str, range(120)))

    def test_replays_that_fail_and_replays_of_others_cost_nothing(self):
        full = self.declare(f"{self.service}/full", {"x-max-length": 0, "x-overflow": "reject-publish"})
        work = self.declare(f"{self.service}/work", QUORUM)
        self.park(["refused"], queue=full)
        self.park(["bystander", *range(LOOKS)], queue=work)
        for number in map(str, range(LOOKS)):
            self.errors_tool("replay", "--id", "refused", "--id", number, "--timeout", "1", status=1)
        self.assertEqual(set(self.drain_ids(self.errors) + self.drain_ids(work)),
                         {"refused", "bystander", *map(str, range(LOOKS))})

    def test_exports_that_fail_on_a_full_disk_cost_nothing(self):
        self.park(range(30), body=b"x" * 5000)
        self.environment["TMPDIR"] = os.devnull
        for _ in range(LOOKS):
            self.assertIn("temporary file", self.errors_tool("export", status=1)[1])
        self.assertCountEqual(self.drain_ids(self.errors), map(str, range(30)))

    def test_interrupted_looks_cost_nothing(self):
        self.park(range(600))
        for _ in range(LOOKS):
            look = self.start_errors("list")
            self.await_true(lambda: look.poll() is not None or self.ready() < 590)
            look.send_signal(signal.SIGINT)
            look.communicate()
            self.await_true(lambda: self.ready() == 600)
        self.assertCountEqual(self.drain_ids(self.errors), map(str, range(600)))

    def ready(self):
        return self.channel.queue_declare(self.errors, passive=True).method.message_count

    def test_a_login_that_may_only_read_still_looks_and_is_warned(self):
        user = f"reader-{uuid.uuid4()}"
        rabbitmqctl("add_user", user, "secret")
        rabbitmqctl("set_permissions", "-p", self.vhost, user, "^$", "^$", ".*")
        self.environment["TWOLANE_URL"] = self.url.replace("guest:guest", f"{user}:secret")
        self.park("ab")
        self.assertEqual(self.errors_tool("list")[1], "")
        output, errors = self.errors_tool("list")
        self.assertIn("2 messages parked", output)
        self.assertRegex(errors, "delivery-limit.*ACCESS_REFUSED")
        self.assertEqual(self.drain_ids(self.errors), ["a", "b"])


if __name__ == "__main__":
    unittest.main()

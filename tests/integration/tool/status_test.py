"""twolane status, on a broker of its own with the management plugin."""

import json
import os
import shlex
import subprocess
import tempfile
import unittest
import urllib.request

from broker import Broker
from own_broker_test import is_free
from scene import Scene, new_scope, numbered
from waiting import until


class Status(Scene):
    """Each test has a vhost of its own."""

    @classmethod
    def setUpClass(cls):
        cls.broker = Broker(unittest.enterModuleContext(tempfile.TemporaryDirectory(prefix="twolane-broker-")))
        port = next(port for port in range(11000 + hash(cls.broker.folder) % 3000, 15000) if is_free(port))
        cls.management = f"http://127.0.0.1:{port}"
        (cls.broker.folder / "enabled_plugins").write_text("[rabbitmq_management].")
        (cls.broker.folder / "extra.conf").write_text(
            f"management.tcp.ip = 127.0.0.1\nmanagement.tcp.port = {port}\ncollect_statistics_interval = 500\n")
        (cls.broker.folder / "advanced.config").write_text("[{rabbit, [{quorum_tick_interval, 500}]}].")
        unittest.addModuleCleanup(cls.broker.run, "kill")
        cls.broker.run("start")

    def put(self, path, **body):
        request = urllib.request.Request(f"{self.management}/api/{path}", json.dumps(body).encode(), method="PUT",
                                         headers={"Authorization": "Basic Z3Vlc3Q6Z3Vlc3Q=",
                                                  "Content-Type": "application/json"})
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()

    def broker_url(self):
        self.vhost = f"shop%2F{new_scope()}"
        self.put(f"vhosts/{self.vhost}")
        self.put(f"permissions/{self.vhost}/guest", configure=".*", write=".*", read=".*")
        return f"{self.broker.url}/{self.vhost}"

    def set_policy(self, definition, kind="policies"):
        self.put(f"{kind}/{self.vhost}/house", pattern=".*", definition=definition, priority=7,
                 **{"apply-to": "queues"})

    def tool(self, *arguments, management=None):
        return subprocess.run([os.environ["TWOLANE_TOOL"], "status", "--url", self.url, "--management-url",
                               management or self.management, *arguments],
                              capture_output=True, text=True, env=os.environ | {"no_proxy": "*"})

    def await_status(self, condition, *arguments):
        """The broker's statistics lag."""
        seen = []

        def met():
            run = self.tool("--json", *arguments)
            seen[:] = [run]
            status = json.loads(run.stdout or "null")
            return status and run.returncode == bool(status["problems"]) and condition(status) and status

        try:
            return until(met, "a status")
        except AssertionError:
            self.fail(seen)

    def await_problem(self, text, *arguments):
        status = self.await_status(lambda status: any(text in each["text"] for each in status["problems"]), *arguments)
        [problem] = status["problems"]
        return problem

    def start_with_every_kind_of_queue(self, **settings):
        service = self.start(retry_wait=3_600_000, **settings)
        self.send_all(numbered(2), act="fail")
        self.send_all(numbered(3), act="bug")
        service.await_log("outcome=", count=5)
        return service

    def test_it_counts_what_an_ordered_queue_holds_back_as_waiting(self):
        self.start(retry_wait=3_600_000, ordered=True)
        self.send_all(numbered(3), act="fail", key="one")
        status = self.await_status(lambda status: [service["waiting"] for service in status["services"]] == [3])
        self.assertEqual([queue["name"] for queue in status["services"][0]["queues"]], [self.work_queue])
        self.assertTrue(status["ok"])

    def test_it_shows_each_service_with_its_queues_and_counts(self):
        self.start_with_every_kind_of_queue(queue="own.name", prefetch=1, concurrency=1)
        self.start(service="other", role="listener")
        self.send_all(numbered(5), gate=self.gate)
        self.channel.queue_declare("someone.elses.error", durable=True)
        expected = {"name": self.scope, "waiting": 2, "suspect": 0, "parked": 3, "queues": [
            {"name": "own.name", "topics": [self.topic], "consumers": 1, "ready": 4,
             "unacknowledged": 1}]}
        status = self.await_status(lambda status: status["services"][1:] == [expected])
        self.assertEqual((status["services"][0]["name"], status["ok"]), ("other", True))
        self.assertRegex(self.tool("--service", self.scope).stdout,
                         rf"^{self.scope}: 2 waiting, 0 suspect, 3 parked\n.*\n  own.name +1 +4 +1\n\nNo problem")

    def assert_named_and_ended_by_its_command(self, definition, text, kind="policies"):
        self.start_with_every_kind_of_queue(queue="it's (ours)", classic=True)
        # Only its consumer shows whose a classic queue is, and the broker lists that late.
        self.await_status(lambda status: [len(service["queues"]) for service in status["services"]] == [1])
        self.set_policy(definition, kind)
        [command] = self.await_problem(text)["commands"]
        self.assertIn("ours", command)
        self.assertIn(command, self.tool().stdout)
        program, *arguments = shlex.split(command)
        self.assertEqual(program, "rabbitmqctl")
        self.broker.ctl(*arguments)
        self.await_status(lambda status: status["ok"] and not status["warnings"])

    def test_a_ttl_policy_is_named_and_its_command_exempts_our_queues(self):
        self.assert_named_and_ended_by_its_command({"message-ttl": 600_000}, "message-ttl of 600000 drops")

    def test_a_length_policy_is_named_and_its_command_exempts_our_queues(self):
        self.assert_named_and_ended_by_its_command({"max-length-bytes": 10**6}, "max-length-bytes of 1000000 drops")

    def test_an_overflow_policy_is_named_and_its_command_exempts_our_queues(self):
        self.assert_named_and_ended_by_its_command({"overflow": "drop-head"}, 'overflow of "drop-head"')

    def test_an_operator_policy_is_named_and_its_command_exempts_our_queues(self):
        self.assert_named_and_ended_by_its_command({"max-length": 20}, "operator policy", "operator-policies")

    def test_policies_that_a_running_service_survives_are_warnings_at_most(self):
        self.start_with_every_kind_of_queue()
        self.set_policy({"max-length": 100, "overflow": "reject-publish", "expires": 600_000, "delivery-limit": 5})
        # Each queue reports the policy at its own time, and the delivery limit is no harm to a delay queue.
        status = self.await_status(lambda status: any(self.work_queue in each["queues"] for each in status["warnings"]))
        self.assertRegex(status["warnings"][0]["text"], "delivery-limit of 5.*expires of 600000")
        self.assertTrue(status["ok"])

    def test_a_queue_that_fills_with_no_consumer_is_a_problem_of_its_service_alone(self):
        self.start().stop()
        self.start(service="other", role="listener")
        self.send_all(numbered(3))
        self.assertEqual(self.await_problem("holds 3 messages and has no consumer")["queues"], [self.work_queue])
        self.assertEqual(self.tool("--service", "other").returncode, 0)

    def test_a_command_that_two_services_take_is_a_problem_and_an_event_is_not(self):
        self.start()
        for name in ("a", "b"):
            self.start(service=name, role="listener")
        self.start(service="second").stop()
        self.assertEqual(self.await_problem("more than once")["queues"], [f"second/{self.topic}", self.work_queue])

    def test_a_login_with_the_management_tag_alone_sees_the_problem(self):
        self.start()
        self.set_policy({"message-ttl": 600_000})
        self.put(f"users/{self.scope}", password="p@ss", tags="management")
        self.put(f"permissions/{self.vhost}/{self.scope}", configure="", write="", read="")
        self.url = self.url.replace("guest:guest", f"{self.scope}:p%40ss")
        self.await_problem("message-ttl")

    def test_what_keeps_it_from_looking_is_an_error_and_shows_no_password(self):
        for arguments, management, status, cause in [
                ((), self.management.replace("//", "//guest:hunter2@"), 1, 'refused user "guest"'),
                ((), f"http://a:hunter2@{self.proxy(accepting=False).address}", 1, "cannot reach"),
                ((), "a:hunter2@127.0.0.1", 2, "bad management URL"),
                (("--service", "nobody"), f"{self.management}/#/queues", 1, 'no service "nobody"')]:
            run = self.tool(*arguments, management=management)
            self.assertEqual((run.returncode, cause in run.stderr, "hunter2" in run.stderr), (status, True, False), run)
        self.url += "-typo"
        self.assertRegex(self.tool().stderr, "vhost .*-typo")

"""What needs a broker to itself: logins, TLS, alarms and the consumer timeout. The classes run one after another."""

import functools
import json
import os
import re
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from urllib.parse import quote, urlencode

from broker import PROMPT_DEAD_LETTERING, Broker
from certificates import issue
from proxy import BASIC_ACK
from scene import MAX_BODY, Scene, connect, ids_of, new_scope, numbered
from service import Service
from waiting import PATIENCE, until

ODD_PASSWORD = "p@ss/w:rd#?% é"
ODD_VHOST = "shop/eu #1"
# Seconds for which a publish that may be refused waits for earlier confirms. Its refusal repeats those still missing.
OVERDUE = 2
# The permissions of docs/operations/permissions.md, for any test's scope.
OWN_QUEUES = r"t\w{8}(/.*|\.error|\.suspect)"
PERMISSIONS = {
    "guest": (".*", ".*", ".*"),
    "odd": (".*", ".*", ".*"),
    "least": (f"^{OWN_QUEUES}$", rf"^({OWN_QUEUES}|amq\.default|t\w{{8}}(\.out)?)$", rf"^({OWN_QUEUES}|t\w{{8}})$"),
    "client": (".*", ".*", ".*"),
    "rotated": (".*", ".*", ".*"),
    "powerless": ("^$", "^$", "^$"),
}


def configure(folder):
    """Returns the TLS port."""
    for name, issuer, names in (("ca", None, None), ("server", "ca", "IP:127.0.0.1,DNS:mq.example"),
                                ("client", "ca", None), ("other-ca", None, None), ("stranger", "other-ca", None)):
        issue(folder, name, issuer, names)
    (folder / "definitions.json").write_text(json.dumps({
        "vhosts": [{"name": "/"}, {"name": ODD_VHOST}],
        "users": [{"name": user, "password": ODD_PASSWORD if user == "odd" else user, "tags": ""}
                  for user in PERMISSIONS],
        "permissions": [{"user": user, "vhost": ODD_VHOST if user == "odd" else "/",
                         **dict(zip(("configure", "write", "read"), patterns))}
                        for user, patterns in PERMISSIONS.items()]}))
    # Below the ephemeral ports, one of which a connection could take first, and below those of scripts/broker.
    port = next(port for port in range(15000 + hash(folder) % 4000, 20000) if is_free(port))
    (folder / "extra.conf").write_text(f"""
load_definitions = {folder}/definitions.json
max_message_size = {2 * MAX_BODY}
listeners.ssl.default = 127.0.0.1:{port}
ssl_options.cacertfile = {folder}/ca.pem
ssl_options.certfile = {folder}/server.pem
ssl_options.keyfile = {folder}/server.key
ssl_options.verify = verify_peer
ssl_options.fail_if_no_peer_cert = true
auth_mechanisms.1 = PLAIN
auth_mechanisms.2 = EXTERNAL
ssl_cert_login_from = common_name
""")
    (folder / "enabled_plugins").write_text("[rabbitmq_auth_mechanism_ssl].")
    # The tick is how often a channel looks for overdue deliveries.
    (folder / "advanced.config").write_text(
        "[{rabbit, [{channel_tick_interval, 250}, " + PROMPT_DEAD_LETTERING + "]}].")
    return port


def is_free(port):
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True


@functools.cache
def own_broker():
    """Started at first use, after a service that is to wait for it."""
    broker = Broker(unittest.enterModuleContext(tempfile.TemporaryDirectory(prefix="twolane-broker-")))
    broker.tls = {"url": f"amqps://127.0.0.1:{configure(broker.folder)}", "ca_file": f"{broker.folder}/ca.pem",
                  "certificate_file": f"{broker.folder}/client.pem", "key_file": f"{broker.folder}/client.key"}
    unittest.addModuleCleanup(broker.run, "kill")
    scope = new_scope()
    broker.early = Service(broker.folder, scope=scope, service=scope, connect_timeout=600_000, **broker.tls).launch()
    unittest.addModuleCleanup(broker.early.kill)
    broker.early.await_log("trying for up to")
    broker.run("start")
    return broker


class OwnBroker(Scene):
    @classmethod
    def setUpClass(cls):
        cls.broker = own_broker()

    def broker_url(self):
        return self.broker.url

    def url_of(self, user):
        return self.url.replace("guest:guest", f"{user}:{user}")


class Logins(OwnBroker):
    def test_a_service_may_start_before_its_broker(self):
        self.addCleanup(self.broker.early.close)
        self.broker.early.await_health(ready=True)

    def test_tls_with_a_private_ca_and_a_client_certificate_carries_every_lane(self):
        self.start(**self.broker.tls)
        # Its event is larger than the socket's buffers.
        self.send("large", text="0123456789", repeat=1_500_000)
        self.send("rejected", act="reject", text="x" * 100_000)
        self.send("parked", act="fail")
        self.await_outcomes(["large", "rejected"])
        self.assertEqual(ids_of([self.take_parked()]), ["parked"])

    def test_the_tool_replays_over_tls(self):
        tls = self.broker.tls
        service = self.start(**tls)
        self.send("a", act="depend", text=str(self.gate))
        service.await_log("outcome=parked")
        self.open_gate()
        replayed = subprocess.check_output(
            [os.environ["TWOLANE_TOOL"], "errors", "replay", "--all", "--json", "--service", self.scope,
             "--url", tls["url"], "--ca-file", tls["ca_file"], "--cert-file", tls["certificate_file"],
             "--key-file", tls["key_file"]])
        self.assertEqual(json.loads(replayed)["replayed"], 1)
        service.until(lambda: service.ids("end") == ["a"], "the replayed job")

    def test_a_url_alone_sets_up_tls_and_the_login_by_certificate(self):
        tls = self.broker.tls
        query = urlencode({"auth_mechanism": "external", "cacertfile": tls["ca_file"], "keyfile": tls["key_file"],
                           "certfile": tls["certificate_file"], "heartbeat": 5, "channel_max": 50, "frame_max": 8192})
        url = f"{tls['url'].replace('//', '//nobody:wrong@')}?{query}&server_name_indication="
        service = self.start(url=url + "mq.example")
        self.send("a", {"user_id": "guest"}, text="x" * 100_000)
        self.await_outcomes(["a"])
        service.until(lambda: self.status(self.error_queue).consumer_count, "the keeper's login")
        self.assertRegex(self.failure_to_start(url=url + "other.example"), "fatal: .*hostname mismatch")

    def test_credentials_are_asked_for_at_each_connection(self):
        secret, proxy = self.folder / "secret", self.proxy(url=self.url_of("nobody"))
        service = self.service(url=proxy.url, credentials_file=str(secret))
        service.await_log("the vault is sealed")
        secret.write_text("rotated rotated")
        service.await_health(ready=True)
        self.broker.ctl("change_password", "rotated", "second-secret")
        proxy.cut()
        service.await_log('refused the login of user "rotated"')
        secret.write_text("rotated second-secret")
        self.send("a")
        self.await_outcomes(["a"])
        self.assertNotIn("second-secret", service.log())

    def test_the_systems_authorities_are_trusted_when_no_ca_file_is_given(self):
        self.start(**{**self.broker.tls, "ca_file": ""}, environment={"SSL_CERT_FILE": self.broker.tls["ca_file"]})
        self.send("a")
        self.await_outcomes(["a"])

    def test_a_certificate_from_an_unknown_authority_is_refused_with_the_reason(self):
        for ca_file in ("", f"{self.broker.folder}/other-ca.pem"):
            self.assertRegex(self.failure_to_start(**{**self.broker.tls, "ca_file": ca_file}),
                             "fatal: .*certificate is refused: (self.signed certificate|unable to get local issuer)")

    def test_a_missing_or_foreign_client_certificate_fails_with_the_brokers_reason(self):
        stranger = f"{self.broker.folder}/stranger"
        for files, reason in ((("", ""), "requires a client certificate"),
                              ((f"{stranger}.pem", f"{stranger}.key"), "(unknown CA|bad certificate)")):
            settings = {**self.broker.tls, **dict(zip(("certificate_file", "key_file"), files))}
            self.assertRegex(self.failure_to_start(**settings), f"fatal: .*{reason}")

    def test_a_plain_port_is_named_as_such_to_a_tls_client(self):
        url = self.url.replace("amqp://", "amqps://")
        self.assertRegex(self.failure_to_start(url=url), "fatal: .*does not speak TLS")

    def test_an_escaped_password_and_vhost_work(self):
        url = self.url.replace("guest:guest", f"odd:{quote(ODD_PASSWORD, safe='')}") + "/" + quote(ODD_VHOST, safe="")
        self.start(url=url)
        self.assertIsNone(self.status(self.work_queue), "it is on the default vhost")

    def test_the_documented_permissions_carry_every_lane_and_another_logins_user_id(self):
        faults = self.channel.queue_declare("", exclusive=True).method.queue
        self.channel.queue_bind(faults, self.scope, f"{self.topic}_faulted")
        self.start(url=self.url_of("least"), topology_refresh=200)
        for act in ("none", "reject", "flaky", "fail"):
            self.send(act, {"user_id": "guest"}, act=act)
        self.send("suspect", {"user_id": "guest", "headers": {"twolane-starts": 1}}, self.work_queue)
        self.await_outcomes(["none", "reject", "flaky", "suspect"])
        parked = self.take_parked().properties
        self.assertEqual((parked.user_id, parked.headers["twolane-original-user-id"]), (None, "guest"))
        self.assertEqual(parked.headers["twolane-attempts"], 3)
        self.take(faults, 1)
        self.assert_nothing_left()
        self.assertNotRegex(self.services[0].log(), "notice: (?!messages came back unacknowledged)")

    def test_a_login_that_may_not_declare_fails_at_the_start(self):
        self.assertRegex(self.failure_to_start(url=self.url_of("powerless")),
                         f"fatal: .*queue .{self.scope}.*ACCESS_REFUSED")

    def start_without_the_vault(self, url):
        """It may not publish audits."""
        self.channel.exchange_declare(f"{self.scope}.vault", "topic", durable=True)
        return self.start(url=url, journal_reports=True)

    def assert_audits_alone_are_parked(self, audits, neighbours, may_repeat=False):
        """A repeat is the same publish again, with its id."""
        def published(queue, ids):
            messages = self.collect(queue, lambda got: set(ids_of(got)) >= set(ids), f"{ids} in {queue}")
            distinct = {(each.properties.message_id, each.body): each for each in messages}
            return list(distinct.values()) if may_repeat else messages

        self.assertEqual(ids_of(published(self.outcomes, neighbours)), neighbours)
        parked = published(self.error_queue, audits)
        self.assertEqual(ids_of(parked), audits)
        for message in parked:
            self.assertRegex(message.properties.headers["twolane-exception-message"], "vault.*ACCESS_REFUSED")
        self.assert_nothing_left()
        self.assertEqual(self.drain(self.outcomes), [])

    def test_a_forbidden_exchange_parks_the_input_with_that_reason_and_harms_no_neighbour(self):
        service = self.start_without_the_vault(self.url_of("least"))
        audits, neighbours = numbered(5, "audit"), numbered(50)
        for number, audit in enumerate(audits):
            self.send_all(neighbours[number::5], gate=self.gate)
            self.send(audit, act="audit", gate=self.gate)
        began = time.monotonic()
        self.open_gate()
        service.await_reports(55)
        self.assert_audits_alone_are_parked(audits, neighbours, may_repeat=time.monotonic() - began >= OVERDUE)
        self.assertEqual(sorted(service.ids("start")), audits + neighbours)

    def start_with_a_proven_route(self):
        """Returns the service, with nothing unconfirmed, and its publisher's link."""
        proxy = self.proxy(url=self.url_of("least"))
        service = self.start_without_the_vault(proxy.url)
        self.send("first")
        service.await_reports(1)
        self.await_outcomes(["first"])
        return service, proxy.links("publisher")[0]

    def test_a_refusal_that_is_slow_to_come_is_not_blamed_on_the_next_publish(self):
        service, link = self.start_with_a_proven_route()
        link.hold_from = b'"audit"'
        self.send("audit", act="audit")
        service.until(lambda: link.held, "the forbidden publish")
        self.send("neighbour", act="reject")
        service.until(lambda: b'"neighbour"' in link.held, "the next publish")
        link.release()
        self.assert_audits_alone_are_parked(["audit"], ["neighbour"])

    def test_a_publish_whose_confirm_is_overdue_at_a_refusal_is_repeated_and_not_blamed(self):
        service, link = self.start_with_a_proven_route()
        link.passes_replies = False
        began = time.monotonic()
        self.send("neighbour")
        service.until(lambda: BASIC_ACK in link.swallowed_replies, "the confirm")
        link.passes_replies = True
        self.send("audit", act="audit")
        once, again = self.take(self.outcomes, 2)
        self.assertGreaterEqual(time.monotonic() - began, OVERDUE)
        self.assertEqual((again.properties.message_id, again.body), (once.properties.message_id, once.body))
        self.assert_audits_alone_are_parked(["audit"], [])
        self.assertEqual(service.ids("start"), ["first", "neighbour", "audit"])

    def test_a_body_is_read_up_to_the_size_limit_and_parked_at_once_past_it(self):
        service = self.start()
        largest = b'{"id": "largest"}'.ljust(MAX_BODY)
        self.publish(largest)
        self.publish(largest + b" ")
        parked = self.take_parked()
        self.assertTrue(parked.body == largest + b" ", "the body is not kept whole")
        self.assertEqual(parked.properties.headers["twolane-attempts"], 1)
        self.assertIn(f"over the limit of {MAX_BODY}", parked.properties.headers["twolane-exception-message"])
        self.await_outcomes(["largest"])
        self.assertEqual(service.ids("start"), ["largest"])


class MemoryAlarm(OwnBroker):
    def test_input_stays_unacknowledged_the_state_shows_memory_is_bounded_and_stop_returns(self):
        def start_another(name, **settings):
            return self.start(service=f"{self.scope}-{name}", role="event_worker", **settings)

        stopped = self.start(role="event_worker", prefetch=10, stop_timeout=500)
        patient = start_another("patient", prefetch=10)
        # This one takes its messages one by one, to which the broker applies no prefetch.
        fetching = start_another("fetching", prefetch=10, concurrency=1, max_delivery_wait=20)
        ids = numbered(60)
        self.send_all(ids, gate=self.gate, ms=20)
        fetching.await_log("fetching one at a time")
        # This one is caught within a write that is larger than the socket's buffers.
        self.channel.queue_declare(f"{self.scope}-large", durable=True)
        self.send("large", queue=f"{self.scope}-large", gate=self.gate, text="x" * 1000, repeat=15_000)
        writing = start_another("writing", queue=f"{self.scope}-large", classic=True, stop_timeout=500)
        # So is this one, which publishes through the bus.
        self.channel.queue_declare(f"{self.scope}-async", durable=True)
        self.send("large", queue=f"{self.scope}-async", gate=self.gate, text="x" * 1000, repeat=15_000)
        announcer = self.start(service=f"{self.scope}-announcer", role="announcer", queue=f"{self.scope}-async",
                               classic=True, send_timeout=3000, stop_timeout=500)

        self.broker.ctl("set_vm_memory_high_watermark", "0.0000001")
        try:
            self.open_gate()
            for service in (stopped, patient, fetching, writing):
                service.await_health(blocked=True, ready=False)
                service.await_log("blocked publishing")
            for service in (stopped, patient, fetching):
                service.await_starts(10)
            time.sleep(1.5)
            # The broker may confirm what it read before it blocked the connection, which is a few messages at most.
            for service in (stopped, patient, fetching):
                self.assertLessEqual(max(entry["in_flight"] for entry in service.entries("health")), 12)
                self.assertLess(len(service.ids("start")), 30)
            announcer.until(lambda: announcer.ids("unsent") == ["large"], "the timeout of its publish")
            for service in (stopped, writing, announcer):
                service.stop()
        finally:
            self.broker.ctl("set_vm_memory_high_watermark", "0.6")

        for service in (patient, fetching):
            service.until(lambda: set(service.ids("end")) == set(ids), "the backlog")
            service.await_health(ready=True, in_flight=0)
        self.assertEqual(sorted(patient.ids("start")), ids)
        confirmed = set(stopped.ids("start")) - set(re.findall(r"correlation-id=(\w+)", stopped.log()))
        self.await_depth(self.work_queue, len(ids) - len(confirmed))
        self.assertLess(len(confirmed), 20)
        self.await_depth(f"{self.scope}-large", 1)


class ToolUnderAnAlarm(OwnBroker):
    def test_it_still_lists_and_discards_and_doubles_nothing(self):
        def errors(*arguments):
            return subprocess.run([os.environ["TWOLANE_TOOL"], "--url", self.url, "--service", self.scope, "errors",
                                   *arguments], check=True, capture_output=True, text=True, timeout=PATIENCE)

        service = self.start()
        self.send_all("abc", act="bug")
        service.await_log("outcome=parked", count=3)
        errors("list")
        self.broker.ctl("set_vm_memory_high_watermark", "0.0000001")
        try:
            until(lambda: "memory" in self.broker.ctl("eval", "rabbit_alarm:get_alarms()."), "the alarm")
            self.assertRegex(errors("discard", "--id", "b", "--yes").stderr, "delivery-limit.*alarm")
        finally:
            self.broker.ctl("set_vm_memory_high_watermark", "0.6")
        self.assertEqual(ids_of(self.drain(self.error_queue)), ["a", "c"])


class Restart(OwnBroker):
    def test_a_delayed_event_outlives_its_sender_and_a_restart_of_the_broker_and_is_not_early(self):
        kept = f"{self.scope}-kept"
        self.channel.queue_declare(kept, durable=True)
        self.channel.queue_bind(kept, f"{self.scope}.out", "#")
        service = self.start()
        began = time.monotonic()
        self.send("a", act="later", text="9000")
        service.until(lambda: service.ids("end"), "the handler")
        self.assert_nothing_left()
        self.assertTrue(not self.status(kept).message_count or time.monotonic() - began >= 9, "it came early")
        self.connection.close()

        self.broker.run("restart")
        self.channel = self.enterContext(connect(self.url)).channel()
        self.assertEqual(set(ids_of(until(lambda: self.drain(kept), "the delayed event"))), {"a"})
        self.assertGreaterEqual(time.monotonic() - began, 9)


class ConsumerTimeout(OwnBroker):
    """The broker reads the timeout when a channel opens."""

    def set_timeout(self, milliseconds):
        self.broker.ctl("eval", f"application:set_env(rabbit, consumer_timeout, {milliseconds}).")

    def end_runs(self, count):
        for run in range(1, count + 1):
            Path(f"{self.gate}{run}").touch()

    def test_endless_handlers_do_not_repeat_for_ever_and_slow_ones_keep_their_backlog_clear_of_the_timeout(self):
        self.set_timeout(8000)
        slow = self.start(service=f"{self.scope}-slow", concurrency=1, max_delivery_wait=500)
        # Suspects run one at a time, so here it is the workers that wait, each with a delivery in hand.
        wary = self.start(service=f"{self.scope}-wary", max_delivery_wait=500)
        self.set_timeout(2500)
        endless = self.start()
        self.addCleanup(self.end_runs, 100)
        self.send("endless", queue=self.work_queue, act="outlast", gate=self.gate)
        ids = numbered(48)
        for job_id in ids:
            self.send(job_id, queue=f"{self.scope}-slow/{self.topic}", ms=250)
        for job_id in ids[:8]:
            self.send(job_id, {"headers": {"twolane-starts": 1}}, f"{self.scope}-wary/{self.topic}", ms=1500)

        # As a suspect it is moved in time, although its first three runs are still going.
        endless.await_log("timed out")
        self.await_depth(self.suspect_queue, 1)

        def is_parked(messages):
            """Each run ends only once the broker has taken its message back."""
            self.end_runs(endless.log().count("cannot be read"))
            return messages

        [parked] = self.collect(self.error_queue, is_parked, "the endless job to be parked")
        self.assertIn("outlasts the consumer timeout", parked.properties.headers["twolane-exception-message"])
        self.assertLessEqual(len(endless.ids("start")), 10)
        self.assertEqual(endless.log().count(f'"{self.work_queue}" cannot be read'), 3)

        slow.until(lambda: len(slow.ids("end")) >= len(ids), "the backlog")
        wary.until(lambda: len(wary.ids("end")) >= 8, "the suspects")
        self.assert_nothing_left()
        self.assertEqual((sorted(slow.ids("start")), sorted(wary.ids("start"))), (ids, ids[:8]))
        self.assertNotIn("timed out", slow.log() + wary.log())


def load_tests(loader, _tests, _pattern):
    # The last leaves the broker with a timeout that would fail the others.
    classes = (Logins, MemoryAlarm, ToolUnderAnAlarm, Restart, ConsumerTimeout)
    return unittest.TestSuite(map(loader.loadTestsFromTestCase, classes))

"""Queues and exchanges that are deleted under a running service."""

from pika.exceptions import ChannelClosedByBroker, NackError, UnroutableError

from scene import Scene, ids_of, numbered
from waiting import until


class Topology(Scene):
    def await_binding(self, service):
        """Sends a job as soon as a queue takes it, and waits for its outcome."""
        def taken():
            try:
                with self.connection.channel() as channel:
                    channel.confirm_delivery()
                    channel.basic_publish(self.scope, self.topic, '{"id": "bound"}', mandatory=True)
                return True
            except (ChannelClosedByBroker, NackError, UnroutableError):
                return False

        service.until(taken, "the binding")
        self.await_outcomes(["bound"])

    def test_a_deleted_work_queue_is_declared_and_bound_again(self):
        service = self.start(topology_refresh=3_600_000)
        for _ in range(2):
            self.channel.queue_delete(self.work_queue)
            self.await_binding(service)
        self.assert_nothing_left()

    def test_a_retry_outlives_the_deletion_of_its_work_queue(self):
        service = self.start(retry_wait=8000)
        self.send("a", act="flaky")
        service.await_log("outcome=retried")
        self.channel.queue_delete(self.work_queue)
        service.until(lambda: self.status(self.work_queue), "the queue")
        self.await_outcomes(["a"])

    def test_a_deleted_error_queue_is_declared_again_for_the_next_parked_message(self):
        service = self.start()
        for round_number in (1, 2):
            self.channel.queue_delete(self.error_queue)
            ids = numbered(10, f"round{round_number}-")
            self.send_all(ids, act="bug")
            service.await_log("outcome=parked", count=10 * round_number)
            self.assertEqual(ids_of(self.take(self.error_queue, 10)), ids)
        self.assert_nothing_left()
        self.assertEqual(len(service.ids("start")), 20)

    def test_a_deleted_delay_queue_is_declared_again_for_the_next_retry(self):
        service = self.start()
        self.send("first", act="flaky")
        self.await_outcomes(["first"])
        self.channel.queue_delete(self.delay_queue)
        ids = numbered(10)
        self.send_all(ids, act="flaky")
        self.await_outcomes(ids)
        self.assert_nothing_left()
        self.assertEqual(sorted(service.ids("start")), sorted((["first"] + ids) * 2))

    def test_a_deleted_suspect_queue_is_declared_again_for_the_next_suspect(self):
        self.start(topology_refresh=300)
        for job_id in ("a", "b"):
            self.channel.queue_delete(self.suspect_queue)
            self.send(job_id, {"headers": {"twolane-starts": 1}}, self.work_queue)
            self.await_outcomes([job_id])
            self.services[0].await_health(ready=True, in_flight=0)

    def test_a_deleted_exchange_is_declared_again_with_the_subscribers_binding(self):
        service = self.start(topology_refresh=200)
        self.channel.exchange_delete(self.scope)
        self.await_binding(service)
        self.assert_nothing_left()

    def test_an_exchange_that_is_deleted_during_a_renewal_is_bound_again(self):
        service = self.start(topology_refresh=10)
        for _ in range(15):
            self.channel.exchange_delete(self.scope)
            self.await_binding(service)

    def test_an_exchange_that_someone_else_declared_again_is_bound_again(self):
        service = self.start(topology_refresh=200)
        self.channel.exchange_delete(self.scope)
        self.channel.exchange_declare(self.scope, "topic", durable=True)
        self.await_binding(service)

    def test_events_published_to_a_deleted_exchange_still_reach_their_subscriber(self):
        listener = self.start(service=f"{self.scope}-listener", role="listener", topology_refresh=200)
        worker = self.start()
        self.send("first")
        listener.until(lambda: listener.ids("heard"), "the first event")
        worker.await_health(in_flight=0)
        ids = numbered(20)
        self.send_all(ids, gate=self.gate)
        self.channel.exchange_delete(f"{self.scope}.out")
        self.open_gate()
        listener.until(lambda: set(listener.ids("heard")) == {"first", *ids}, "every event")
        self.assert_nothing_left()
        self.assertEqual(sorted(worker.ids("start")), ["first", *ids])

    def test_none_of_our_queues_drops_a_message_that_is_given_back_thirty_times(self):
        service = self.start(retry_wait=3_600_000)
        self.send("waiting", act="fail")
        service.await_log("outcome=retried")
        service.stop()
        queues = [self.work_queue, self.error_queue, self.suspect_queue]
        for queue in queues:
            self.send("browsed", queue=queue)
        for queue in [*queues, f"{self.scope}/delay/3000000ms"]:
            for _ in range(30):
                with self.connection.channel() as channel:
                    until(lambda: channel.basic_get(queue)[0], f"the message in {queue}")
            self.await_depth(queue, 1)

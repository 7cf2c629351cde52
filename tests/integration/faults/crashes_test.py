"""Messages that kill the process, and restarts that are no message's fault."""

import signal

from scene import Scene, ids_of, numbered
from waiting import until


class Crashes(Scene):
    def assert_killers_alone_are_parked(self, killers, instances=1, properties=None, **settings):
        self.start(**settings).stop()
        neighbours = numbered(30)
        self.send_all(neighbours[:5], ms=30)
        for killer in killers:
            self.send(killer, properties, act="crash")
        self.send_all(neighbours[5:], ms=5)

        services = [self.service(topology_refresh=300, **settings) for _ in range(instances)]
        parked, outcomes = [], []

        def all_have_ended():
            for service in services:
                if not service.running():
                    service.await_exit(-signal.SIGKILL)
                    service.launch()
            parked.extend(self.drain(self.error_queue))
            outcomes.extend(self.drain(self.outcomes))
            return len(parked) >= len(killers) and set(ids_of(outcomes)) == set(neighbours)

        until(all_have_ended, "every message's outcome")
        for service in services:
            service.await_health(ready=True)
            service.stop()
        self.assertEqual(ids_of(parked + self.drain(self.error_queue)), killers)
        self.assertIn("kills the process", parked[0].properties.headers["twolane-exception-message"])
        starts = [job_id for service in services for job_id in service.ids("start")]
        for killer in killers:
            self.assertIn(starts.count(killer), range(2, 11))

    def test_a_message_that_kills_the_process_is_parked_within_ten_starts_and_no_neighbour_is(self):
        self.assert_killers_alone_are_parked(["killer"])

    def test_the_same_holds_on_a_classic_queue_which_counts_no_deliveries(self):
        self.assert_killers_alone_are_parked(["killer"], classic=True)

    def test_the_same_holds_for_two_such_messages_and_two_instances(self):
        self.assert_killers_alone_are_parked(["killer1", "killer2"], instances=2)

    def test_a_forged_delivery_count_does_not_hide_such_a_message(self):
        headers = {"x-delivery-count": 1, "twolane-starts": -1000}
        self.assert_killers_alone_are_parked(["killer"], properties={"headers": headers})

    def test_thirty_restarts_with_messages_prefetched_lose_and_park_nothing(self):
        service = self.start(prefetch=256)
        service.stop()
        ids = numbered(40)
        # Each gives up at the stop, so the same messages are prefetched, and the same ones started, every time.
        self.send_all(ids, act="yield", gate=self.gate)
        for _ in range(30):
            starts = len(service.ids("start"))
            service.launch().await_starts(starts + 1)
            service.until(lambda: self.status(self.work_queue).message_count == 0, "the prefetch")
            service.stop()
        self.open_gate()
        service.start()
        self.await_outcomes(ids)
        self.assert_nothing_left()
        self.assertEqual(sorted(service.ids("end")), ids)
        self.assertNotIn("runs alone", service.log())

    def test_a_suspect_whose_publish_is_held_up_stops_no_other_message(self):
        service = self.start()
        self.channel.exchange_declare(f"{self.scope}.vault", "topic", durable=True)
        arguments = {"x-max-length": 1, "x-overflow": "reject-publish"}
        full = self.channel.queue_declare("", exclusive=True, arguments=arguments).method.queue
        self.publish(b"", full)
        self.channel.queue_bind(full, f"{self.scope}.vault", "#")
        suspect = {"headers": {"twolane-starts": 1}}
        self.send("held", suspect, self.work_queue, act="audit")
        service.await_starts(1)
        self.send("suspect", suspect, self.work_queue)
        self.send_all(numbered(20))
        self.await_outcomes(["suspect", *numbered(20)])
        service.await_log("runs alone")

        # By now it may be on its way back to its queue, so only its event shows that it has ended.
        self.channel.queue_purge(full)
        self.assertEqual(ids_of(self.take(full, 1)), ["held"])
        self.assert_nothing_left()

    def test_a_waiting_retry_survives_the_death_of_its_service(self):
        service = self.start(retry_wait=1500)
        self.send("a", act="flaky")
        service.await_log("outcome=retried")
        service.kill()
        service.start()
        self.await_outcomes(["a"])
        # The kill may come before the original's ack, and then its first attempt is repeated beside the retry.
        self.assertEqual({entry["attempt"] for entry in service.entries("start")}, {1, 2})

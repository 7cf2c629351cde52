"""errors replay and errors discard."""

import json
import os
import pty
import signal
import unittest

from tool_case import PATIENCE, QUORUM, ToolCase


class Replaying(ToolCase):
    def work_queue(self, name="work", arguments=None):
        return self.declare(f"{self.service}/{name}", arguments)

    def test_what_a_service_parked_is_handled_after_the_fix_with_a_fresh_budget(self):
        prices = self.start_billing()
        self.tool("send", "billing.price_order", '{"product":"lamp","quantity":2}', "--correlation-id", "c1", status=4)
        self.errors_tool("replay", "--all")
        self.await_true(self.parked_ids)
        [again] = self.errors_json("list", "--each")
        self.assertEqual((again["attempts"], again["replays"], again["exception_message"]), (3, 1, "no price for lamp"))

        prices.write_text("lamp 1200\n")
        watcher = self.start("watch", "billing.order_priced", "--count", "1", "--json")
        watcher.stderr.readline()
        self.assertEqual(self.errors_tool("replay", "--exception", "out_of_range")[0],
                         f"Replayed 1 message to {self.service}/billing.price_order.\n")
        event = json.loads(self.ended(watcher)[0])
        self.assertEqual(event["correlation_id"], "c1")
        self.assertEqual(json.loads(event["body"]), {"cents": 2400, "attempt": 1, "maybe_duplicate": True})
        self.assertEqual(self.drain(self.errors), [])

    def test_it_ends_and_replays_each_once_though_all_fail_again_at_once(self):
        self.start_billing()
        queue = f"{self.service}/billing.price_order"
        # On RabbitMQ 4, those with a high priority come back ahead of the others.
        self.park(range(100), body=b"not JSON", queue=queue, priority=9)
        self.park(range(100, 300), body=b"not JSON", queue=queue)
        self.assertEqual(self.errors_json("replay", "--all")[0]["replayed"], 300)
        self.await_true(lambda: len(self.parked_ids()) >= 300)
        self.assertEqual([line["replays"] for line in self.errors_json("list", "--each")], [1] * 300)

    def test_a_message_goes_only_to_the_queue_that_failed_it(self):
        failed, other = self.work_queue("failed"), self.work_queue("other")
        self.channel.exchange_declare("shop", "topic", durable=True)
        for queue in (failed, other):
            self.channel.queue_bind(queue, "shop", "shop.order")
        self.park("a", body=b"\xff body", queue=failed, headers={"tenant": "acme"})
        self.errors_tool("replay", "--id", "a")
        [(properties, body)] = self.drain(failed)
        self.assertEqual((body, properties.message_id, properties.headers["tenant"]), (b"\xff body", "a", "acme"))
        self.assertEqual(self.drain(other), [])

    def test_only_the_selected_go_though_ids_repeat_and_the_rest_keep_their_order(self):
        queue = self.work_queue()
        for first in range(0, 4000, 500):
            self.park(range(first, first + 500), queue=queue)
            self.park(range(first, first + 100), queue=queue, topic="shop.cancel")
        self.assertEqual(self.errors_json("replay", "--topic", "shop.cancel")[0]["replayed"], 800)
        self.assertEqual(self.drain_ids(queue), [str(number) for number in range(4000) if number % 500 < 100])
        self.assertEqual(self.drain_ids(self.errors), [str(number) for number in range(4000)])

    def test_a_dry_run_changes_nothing(self):
        queue = self.work_queue()
        self.park("ab", queue=queue)
        self.assertEqual(self.errors_tool("replay", "--all", "--dry-run")[0], f"Would replay 2 messages to {queue}.\n")
        self.assertEqual((self.drain(queue), self.drain_ids(self.errors)), ([], ["a", "b"]))

    def test_a_message_whose_queue_is_gone_stays_and_the_others_go(self):
        queue = self.work_queue()
        self.park("a", queue="gone")
        self.park("b", queue=queue)
        self.park("c", queue=None)
        output, _ = self.errors_tool("replay", "--all", status=1)
        self.assertIn("Left 1 message for gone parked: the queue is gone", output)
        self.assertEqual((self.drain_ids(queue), self.drain_ids(self.errors)), (["b"], ["a", "c"]))
        self.assertFalse(self.exists("queue", "gone"))

    def test_a_message_that_the_broker_does_not_confirm_stays(self):
        full = self.work_queue(arguments={"x-max-length": 0, "x-overflow": "reject-publish"})
        self.park("abc", queue=full)
        [result] = self.errors_json("replay", "--all", "--timeout", "0.3", status=1)
        self.assertEqual((result["replayed"], result["stayed"]), (0, 3))
        self.assertEqual(self.drain_ids(self.errors), ["a", "b", "c"])

    def stop_halfway(self, how):
        """Returns the ids that are in work queues and those that are parked, after a signal in mid-replay."""
        queue = self.work_queue(arguments=QUORUM)
        # It is full until the test empties it, so the replay cannot end before the signal. Deleting it would not do:
        # the broker confirms a publish that meets the deletion of its queue.
        gate = self.work_queue("gate", {"x-max-length": 1, "x-overflow": "reject-publish"})
        with self.connection.channel() as channel:
            channel.confirm_delivery()
            channel.basic_publish("", gate, b"")
        self.park(range(300), queue=queue)
        self.park(["gate"], queue=gate)
        self.park(range(300, 1000), queue=queue)
        replay = self.start_errors("replay", "--all", "--timeout", str(PATIENCE))
        self.await_true(lambda: self.channel.queue_declare(queue, passive=True).method.message_count >= 300)
        replay.send_signal(how)
        self.channel.queue_purge(gate)
        self.ended(replay, status=-how if how == signal.SIGKILL else 1)
        replayed, parked = [], []

        def all_are_back():
            """The broker takes back what the tool held a moment after the tool has gone."""
            replayed.extend(self.drain_ids(queue) + self.drain_ids(gate))
            parked.extend(self.drain_ids(self.errors))
            return len(set(replayed + parked)) == 1001

        self.await_true(all_are_back)
        return replayed, parked

    def test_killed_halfway_it_loses_nothing(self):
        replayed, parked = self.stop_halfway(signal.SIGKILL)
        self.assertEqual(set(replayed + parked), {"gate", *map(str, range(1000))})

    def test_interrupted_it_leaves_each_message_in_one_place(self):
        replayed, parked = self.stop_halfway(signal.SIGINT)
        self.assertCountEqual(replayed + parked, ["gate", *map(str, range(1000))])
        self.assertIn("999", parked)

    def test_a_filter_that_matches_nothing_is_an_error_and_an_empty_queue_is_not(self):
        self.assertIn("no parked message matches", self.errors_tool("replay", "--id", "z", status=1)[1])
        self.assertEqual(self.errors_tool("replay", "--all"), ("Nothing to replay.\n", ""))

    def test_a_terminal_gets_a_progress_bar_and_a_pipe_does_not(self):
        queue = self.work_queue()
        self.park(range(10), queue=queue)
        self.assertEqual(self.errors_tool("replay", "--id", "0")[1], "")
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        self.assertEqual(self.start_errors("replay", "--all", stderr=terminal).wait(PATIENCE), 0)
        os.write(terminal, b"end")
        self.assertRegex(os.read(screen, 65536), rb"Replaying \[[#.]+\] \d/9")


class Discarding(ToolCase):
    def test_nothing_goes_without_a_yes(self):
        self.park("ab")
        for answer in (b"n\n", b"\n", b"", b"yesterday\n"):
            self.assertIn("Discard 2 messages", self.errors_tool("discard", "--all", answer=answer, status=1)[1])
        self.assertEqual(self.drain_ids(self.errors), ["a", "b"])

    def test_nothing_is_held_during_the_question_and_only_what_was_shown_goes(self):
        self.park("ab")
        discard = self.start_errors("discard", "--all")
        asked = b""
        while not asked.endswith(b"[y/N] "):
            asked += discard.stderr.read1() or self.fail(asked)
        self.assertEqual(self.parked_ids(), ["a", "b"])
        self.park("a", body=b"parked meanwhile")
        self.assertEqual(self.ended(discard, answer=b"y\n")[0], "Discarded 2 messages.\n")
        self.assertEqual([body for _, body in self.drain(self.errors)], [b"parked meanwhile"])

    def test_with_yes_it_does_not_ask_and_all_that_it_counts_are_gone(self):
        self.park("a", topic="shop.cancel")
        self.park(range(5000))
        self.assertEqual(self.errors_json("discard", "--topic", "shop.order", "--yes"), [{"discarded": 5000}])
        self.assertEqual(self.drain_ids(self.errors), ["a"])


if __name__ == "__main__":
    unittest.main()

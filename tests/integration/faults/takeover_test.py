"""Queues that exist already, DShop's among them."""

import json

import pika

from scene import Scene, ids_of


class Takeover(Scene):
    def existing_queue(self, arguments=None):
        queue = f"{self.scope}-legacy"
        self.channel.queue_declare(queue, durable=True, arguments=arguments)
        return queue

    def assert_every_lane_works_on(self, queue, **settings):
        self.send("backlog", queue=queue)
        self.start(queue=queue, **settings)
        self.send("rejected", act="reject")
        self.send("retried", act="flaky")
        self.send("parked", act="fail")
        self.await_outcomes(["backlog", "rejected", "retried"])
        parked = self.take_parked()
        self.assertEqual((ids_of([parked]), parked.properties.headers["twolane-queue"]), (["parked"], queue))
        self.assert_nothing_left(queue)

    def test_a_classic_queue_is_declared_as_it_is(self):
        self.assert_every_lane_works_on(self.existing_queue(), classic=True)

    def test_a_classic_queue_with_arguments_is_used_undeclared(self):
        self.assert_every_lane_works_on(self.existing_queue({"x-max-priority": 5}), declare=False)

    def test_a_quorum_queue_with_arguments_is_used_undeclared(self):
        queue = self.existing_queue({"x-queue-type": "quorum", "x-max-length": 1000})
        self.assert_every_lane_works_on(queue, declare=False)

    def test_an_argument_mismatch_is_an_error_that_names_the_queue_and_the_argument(self):
        queue = self.existing_queue({"x-max-length": 10})
        self.assertRegex(self.failure_to_start(queue=queue, classic=True), f"fatal: .*{queue}.*x-max-length")

    def test_a_classic_queue_where_a_quorum_queue_is_expected_is_an_error_that_says_what_to_do(self):
        queue = self.existing_queue()
        self.assertRegex(self.failure_to_start(queue=queue), f"fatal: .*{queue}.*'x-[a-z-]+'.*declare = false")

    def test_a_missing_queue_that_may_not_be_declared_is_an_error_that_names_it(self):
        self.assertRegex(self.failure_to_start(queue=self.scope, declare=False), f"fatal: .*{self.scope}.*NOT_FOUND")

    def test_a_dshop_queue_that_is_named_with_its_assemblys_capitals_is_pointed_out(self):
        queue = f"DShop.Services.Products/{self.topic}"
        self.channel.queue_declare(queue.lower(), durable=True)
        self.assertRegex(self.failure_to_start(queue=queue, classic=True), f"fatal: .*{queue.lower()}.*lower case")
        self.assertIsNone(self.status(queue))
        self.channel.queue_declare(queue, durable=True)
        self.start(queue=queue, classic=True).await_log(queue.lower())

    def test_a_dshop_services_queue_is_taken_over_with_its_backlog_and_its_dialect(self):
        topic = f"{self.scope}.reserve"
        queue = f"dshop.services.products/{topic}"
        self.channel.queue_declare(queue, durable=True)
        self.channel.queue_bind(queue, self.scope, topic)
        guid = "0f8fad5b-d9cb-469f-a165-70867728950e"
        context = f'{{"$id":"1","id":"{guid}","userId":"{guid}","culture":"pl-PL"}}'
        for body, header in (('{"$id":"1","orderId":"a","unitCount":3}', context),
                             ('{"$id":"1","orderId":"b"}', context.encode())):
            self.channel.basic_publish(self.scope, topic, body,
                                       pika.BasicProperties(user_id="guest", headers={"message_context": header}))

        self.start(role="dshop", queue=queue, classic=True, concurrency=1)
        answers = self.take(self.outcomes, 2)
        self.assertEqual([json.loads(answer.body) for answer in answers],
                         [{"orderId": "a", "unitCount": 3}, {"orderId": "b", "unitCount": 0}])
        self.assertEqual([answer.properties.headers["message_context"] for answer in answers],
                         [context, context.encode()])
        self.assertEqual([answer.properties.correlation_id for answer in answers], [guid, guid])
        self.assert_nothing_left(queue)

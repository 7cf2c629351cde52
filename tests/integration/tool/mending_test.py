"""errors replay --body, and errors import."""

import json
import unittest
from datetime import datetime
from decimal import Decimal

from tool_case import ToolCase


class CorrectedBodies(ToolCase):
    def test_a_malformed_command_is_handled_with_a_corrected_body(self):
        self.start_billing()
        self.tool("send", "billing.price_order", '{"product":"cable","quantity":"2"}', "--correlation-id", "c1",
                  status=4)
        watcher = self.start("watch", "billing.order_priced", "--count", "1", "--json")
        watcher.stderr.readline()
        body = self.scratch / "body.json"
        body.write_text('\ufeff{"product": "cable", "quantity": 2}\r\n')
        self.errors_tool("replay", "--id", self.parked_ids()[0], "--body", body)
        event = json.loads(self.ended(watcher)[0])
        self.assertEqual((event["correlation_id"], json.loads(event["body"])["cents"]), ("c1", 1000))
        self.assertEqual(self.drain(self.errors), [])

    def test_the_new_id_names_the_old_and_an_event_that_two_queues_failed_is_mended_for_both(self):
        queues = [self.declare(f"{self.service}/{name}") for name in "ab"]
        for queue in queues:
            self.park(["m1", "other"], queue=queue, content_encoding="gzip", content_type="text/json; charset=utf-16")
        [result] = self.errors_json("replay", "--id", "m1", "--body", "-", answer=b"[1]")
        self.assertRegex(result["new_id"], r"^m1\.mended-\w{8}$")
        for queue in queues:
            [(sent, body)] = self.drain(queue)
            self.assertEqual((sent.message_id, sent.headers["twolane-original-message-id"], sent.correlation_id),
                             (result["new_id"], "m1", "m1"))
            self.assertEqual((body, sent.content_encoding, sent.content_type), (b"[1]", None, "text/json"))
        self.assertEqual(self.drain_ids(self.errors), ["other", "other"])

    def test_a_body_that_cannot_be_meant_changes_nothing(self):
        queue = self.declare(f"{self.service}/work")
        self.park("ab", queue=queue)
        self.park("b", body=b"[2]", queue=queue)
        self.park("c", queue=queue, content_encoding="UTF-8")
        self.park("d", queue=queue, content_encoding="gzip")
        for arguments, body, status, cause in [("--id a --body -", b"{oops", 1, "the new body"),
                                               ("--id c --body -", b"{oops", 1, "the new body"),
                                               ("--id d --body -", b"{oops", 1, "the new body"),
                                               ("--id a --body -", b"", 1, "empty"),
                                               ("--id a --body /no/such/file", b"", 1, "No such file"),
                                               ("--id b --body -", b"{}", 1, "different messages"),
                                               ("--id z --body -", b"{}", 1, "no parked message"),
                                               ("--all --body -", b"{}", 2, "one --id")]:
            self.assertIn(cause, self.errors_tool("replay", *arguments.split(), answer=body, status=status)[1])
        self.assertEqual((self.drain(queue), self.drain_ids(self.errors)), ([], ["a", "b", "b", "c", "d"]))


class Importing(ToolCase):
    def export_and_discard(self):
        exported = self.errors_tool("export")[0]
        self.errors_tool("discard", "--all", "--yes")
        return exported

    def test_what_was_exported_comes_back_whole(self):
        headers = {"bytes": b"\xff\x00", "when": datetime(2020, 1, 2), "price": Decimal("1.25"), "none": None,
                   "nested": {"list": [1, 2**40, True, "é"]}}
        for size in range(4):
            self.park([size], body=b"\xff" * size, headers=headers, priority=3, timestamp=9, app_id="shop")
        self.park("tt", body='{"name": "Łódź"}\n'.encode())
        file = self.scratch / "parked.jsonl"
        file.write_text(self.export_and_discard())
        self.assertEqual(self.errors_tool("import", file)[0], f"Imported 6 messages into {self.errors}.\n")
        self.assertEqual(self.errors_tool("export")[0], file.read_text())
        kept = self.drain(self.errors)[1][0].headers
        self.assertEqual({name: kept[name] for name in headers}, headers)

    def test_a_line_that_the_first_release_wrote_is_imported_and_replayed(self):
        queue = self.declare(f"{self.service}/work")
        line = {"attempts": 4, "body": "{}", "category": "transient", "correlation_id": None, "exception_message": None,
                "exception_type": None, "failed_at": None, "id": "a", "note": None, "queue": queue, "replays": 0,
                "topic": None, "properties": {"message_id": "a"},
                "headers": {"twolane-attempts": 4, "twolane-queue": queue, "x-delivery-count": 3}}
        self.errors_tool("import", answer=f"\ufeff{json.dumps(line)}\r\n\r\n".encode())
        self.errors_tool("replay", "--all")
        self.assertEqual(self.drain_ids(queue), ["a"])

    def test_messages_that_are_still_parked_are_not_doubled(self):
        self.park("abb")
        exported = self.errors_tool("export")[0].encode()
        self.errors_tool("discard", "--id", "b", "--yes")
        self.assertEqual(self.errors_json("import", "-", answer=exported), [{"imported": 2, "skipped": 1}])
        self.assertEqual(self.errors_json("import", answer=exported), [{"imported": 0, "skipped": 3}])
        self.assertEqual(self.drain_ids(self.errors), ["a", "b", "b"])

    def test_a_bad_line_is_named_and_nothing_is_imported(self):
        self.park("a")
        good = self.export_and_discard()
        edits = [({"body": {}}, "JSON string"), ({"queue": "elsewhere"}, "change both"), ({"headers": 1}, "lacks"),
                 ({"properties": {"type": "x" * 256}}, "255 bytes"), ({"headers": {"h": {"base64": "*"}}}, "base64")]
        for bad, cause in [("{", "not one JSON object"),
                           *((json.dumps(json.loads(good) | edit), cause) for edit, cause in edits)]:
            self.assertRegex(self.errors_tool("import", answer=(good + bad).encode(), status=1)[1], f"line 2 .*{cause}")
        self.assertEqual(self.drain(self.errors), [])


if __name__ == "__main__":
    unittest.main()

"""errors list, show and export, and the command line."""

import base64
import gzip
import json
import os
import socket
import subprocess
import re
import unittest
from datetime import datetime, timedelta, timezone
from pathlib import Path

from tool_case import HOSTILE, TOOL, ToolCase


class Listing(ToolCase):
    def test_messages_are_grouped_by_topic_and_exception_with_counts_and_ages(self):
        hours_ago = f"{datetime.now(timezone.utc) - timedelta(hours=5):%FT%TZ}"
        self.park("a", exception="db::Down")
        self.park("b", headers={"twolane-failed-at": hours_ago})
        self.park("cd")
        self.park("e", topic="shop.cancel")
        [listing] = self.errors_json("list")
        self.assertEqual(listing["total"], 5)
        self.assertEqual([(group["count"], group["topic"], group["exception_type"]) for group in listing["groups"]], [
            (3, "shop.order", "std::out_of_range"), (1, "shop.cancel", "std::out_of_range"),
            (1, "shop.order", "db::Down")])
        self.assertRegex(self.errors_tool("list")[0], r"\n3 +shop.order +std::out_of_range +\d{4}d +5h +b\n")

    def test_one_exception_from_two_places_makes_two_groups_and_a_likely_business_rule_is_named(self):
        self.park("ab", headers={"twolane-thrown-at": "stock.cpp:41", "twolane-likely-business-rule": True})
        self.park("c", headers={"twolane-thrown-at": "prices.cpp:7"})
        self.assertEqual([(group["thrown_at"], group["count"], group["likely_business_rules"])
                          for group in self.errors_json("list")[0]["groups"]],
                         [("stock.cpp:41", 2, 2), ("prices.cpp:7", 1, 0)])
        text = self.errors_tool("list")[0]
        self.assertEqual(re.findall("Likely a business rule: (.*)", text), ["std::out_of_range at stock.cpp:41."])
        self.assertRegex(text, r"\n1 .* prices.cpp:7\n")

    def test_what_a_service_parked_is_shown_with_the_place_and_the_stack_of_its_throw(self):
        self.start_billing()
        self.tool("send", "billing.price_order", '{"product":"lamp","quantity":2}', status=4)
        source = Path(__file__).with_name("billing.cpp").read_text()
        line = source[:source.index("throw std::out_of_range")].count("\n") + 1
        shown = self.errors_tool("show", self.parked_ids()[0])[0]
        self.assertRegex(shown, rf"thrown at +\S*billing.cpp:{line}\n")
        self.assertRegex(shown, rf"stack at the throw\n  .*price_of.*:{line}\n")

    def test_filters_of_one_kind_are_alternatives_and_of_different_kinds_must_all_match(self):
        self.park("a", exception="db::Down", correlation_id="c1")
        self.park("b", exception="db::ShutDown")
        self.park("c", exception="db::Down", topic="shop.cancel")
        for filters, ids in [("--exception Down", "ac"), ("--exception db::Down --topic shop.order", "a"),
                             ("--id b --id c", "bc"), ("--correlation-id c1", "a"), ("--topic shop", "")]:
            self.assertEqual([line["id"] for line in self.errors_json("list", "--each", *filters.split())], list(ids))

    def test_an_empty_queue_is_no_error(self):
        self.assertEqual(self.errors_tool("list")[0], f"0 messages parked in {self.errors}.\n")

    def test_fifty_looks_lose_nothing_and_keep_the_order(self):
        self.park(range(30))
        for _ in range(50):
            self.assertEqual(self.errors_json("list")[0]["total"], 30)
        self.assertEqual(self.drain_ids(self.errors), [str(number) for number in range(30)])

    def test_thousands_keep_their_order_and_two_readers_at_once_each_see_all(self):
        self.park(range(5000))
        for reader in [self.start_errors("list", "--json") for _ in range(2)]:
            self.assertEqual(json.loads(self.ended(reader)[0])["total"], 5000)
        self.assertEqual(self.drain_ids(self.errors), [str(number) for number in range(5000)])

    def test_a_message_that_no_service_parked_is_listed_too(self):
        self.channel.confirm_delivery()
        self.channel.basic_publish("", self.errors, b"stray")
        self.assertRegex(self.errors_tool("list")[0], r"\n1( +-){5}\n")

    def test_a_mistyped_service_is_an_error_and_creates_no_queue(self):
        for command in (["list"], ["show", "a"], ["export"], ["replay", "--all"], ["discard", "--all", "--yes"]):
            _, errors = self.tool("errors", *command, "--service", "prodcuts", status=1)
            self.assertIn('there is no queue "prodcuts.error"', errors)
        self.assertFalse(self.exists("queue", "prodcuts.error"))

    def test_message_text_cannot_drive_the_terminal(self):
        self.park([HOSTILE], body=HOSTILE.encode(), topic=HOSTILE, exception=HOSTILE, queue=HOSTILE,
                  correlation_id=HOSTILE, type=HOSTILE,
                  headers={HOSTILE: [{HOSTILE: HOSTILE}], "twolane-exception-message": HOSTILE,
                           "twolane-failed-at": HOSTILE, "twolane-note": HOSTILE})
        for command, status in [(["list"], 0), (["list", "--each"], 0), (["show", HOSTILE], 0), (["export"], 0),
                                (["replay", "--all"], 1), (["discard", "--all"], 1)]:
            for form in ([], ["--json"]):
                self.assert_harmless("".join(self.errors_tool(*command, *form, status=status)))


class Showing(ToolCase):
    def test_a_message_is_printed_whole(self):
        body = '{"name": "Zoë", "padding": "' + "x" * 5000 + '"}'
        self.park("a", body=body.encode(), queue="shop/order", correlation_id="c1", headers={"tenant": "acme"})
        self.park("b", body=b"another")
        output, _ = self.errors_tool("show", "a")
        for part in (body, "shop/order", "c1", "acme", "std::out_of_range", "it broke", "2020-01-02T03:04:05Z"):
            self.assertIn(part, output)
        self.assertNotIn("another", output)
        self.assertEqual(self.drain_ids(self.errors), ["a", "b"])

    def test_all_that_share_an_id_are_printed(self):
        self.park("a", queue="one")
        self.park("a", queue="two")
        self.assertEqual([line["queue"] for line in self.errors_json("show", "a")], ["one", "two"])

    def test_an_unknown_id_is_an_error(self):
        self.park("a")
        self.assertIn('has the id "z"', self.errors_tool("show", "z", status=1)[1])


class Exporting(ToolCase):
    def test_every_byte_of_a_body_is_kept(self):
        bodies = [b'{ "b":1e400,\r\n"a":12345678901234567890123 }', bytes(range(256)), b"", "é\0\ufffd😀".encode(),
                  b"\xed\xa0\x80", b"\xef\xbb\xbf{}", b"cut \xc3"]
        for body in bodies:
            self.park("a", body=body, headers={"raw": b"\xff", "nested": {"list": [1, True]}})
        lines = self.errors_json("export")
        self.assertEqual([line["body"].encode() if "body" in line else base64.b64decode(line["body_base64"])
                          for line in lines], bodies)
        self.assertEqual(lines[0]["headers"]["raw"], {"base64": "/w=="})
        self.assertEqual(lines[0]["headers"]["nested"], {"list": [1, True]})
        self.assertEqual([body for _, body in self.drain(self.errors)], bodies)

    def test_a_gzip_body_is_shown_expanded_and_exported_as_it_came(self):
        packed = gzip.compress('{"name":"Zoë"}'.encode("latin-1"))
        self.park("a", body=packed, content_encoding="gzip", content_type="application/json; charset=iso-8859-1")
        self.assertIn('15 when decoded\n  {"name":"Zoë"}', self.errors_tool("show", "a")[0])
        [line] = self.errors_json("export")
        self.assertEqual((base64.b64decode(line["body_base64"]), line["decoded_body"]), (packed, '{"name":"Zoë"}'))

    def test_a_pager_that_stops_reading_holds_no_message(self):
        self.park(range(100), body=b"x" * 10_000)
        exporter = self.start_errors("export")
        exporter.stdout.read(1)
        self.assertEqual(len(self.parked_ids()), 100)
        self.assertIsNone(exporter.poll())

    def test_it_writes_to_a_file_and_a_full_disk_is_an_error(self):
        self.park("a")
        with open(self.scratch / "kept", "w") as kept, open("/dev/full", "w") as full:
            self.assertEqual(self.start_errors("export", stdout=kept).wait(), 0)
            exporter = self.start_errors("export", stdout=full)
        self.assertEqual(json.loads((self.scratch / "kept").read_text())["id"], "a")
        self.assertIn(b"No space left", exporter.stderr.read())
        self.assertEqual(exporter.wait(), 1)


class CommandLine(ToolCase):
    def test_each_command_has_help(self):
        for command, part in [("", "TWOLANE_URL"), ("errors", "replay"), ("errors list", "--each"),
                              ("errors show", "ID"), ("errors replay", "--dry-run"), ("errors export", "JSON Lines"),
                              ("errors import", "skipped"), ("status", "--management-url"),
                              ("errors discard", "--yes"), ("send", "--expect"), ("watch", "unroutable")]:
            self.assertIn(part, self.tool(*command.split(), "--help")[0])

    def test_bad_usage_is_named(self):
        for arguments, part in [("", "errors, send or watch"), ("errors", "list, show"), ("errors list", "--service"),
                                ("errors lsit", "lsit"), ("errors replay --service s", "either --all"),
                                ("errors discard --service s --all --id a", "either --all"),
                                ("errors list --service a/b", "bad service name"),
                                ("errors list --service s --url memory://", "one process"),
                                ("errors list --service s --url amqp://a:b/c@127.0.0.1",
                                 "expected amqp://user:password@host:port/vhost, with a port from 1 to 65535"),
                                ("errors list --service s --url amqp://127.0.0.1?a=b", '"a" is unknown'),
                                ("errors list --service s --url amqp://127.0.0.1,127.0.0.2", "with no spaces\n"),
                                ("errors list --service s --key-file k", "--key-file needs --cert-file"),
                                ("errors list --service s --ca-file c", "--cert-file need an amqps://"),
                                ("send a.b {} --timeout nan", "--timeout"), ("watch a.b --count 0", "--count")]:
            self.assertIn(part, self.tool(*arguments.split(), status=2)[1])
        self.assertIn("empty", self.errors_tool("discard", "--yes", "--id", "", status=2)[1])
        del self.environment["TWOLANE_URL"]
        self.assertIn("TWOLANE_URL", self.errors_tool("list", status=2)[1])

    def test_a_password_is_never_printed(self):
        wrong = self.url.replace("guest@", "hunter2@")
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            closed = f"amqp://guest:hunter2@127.0.0.1:{deaf.getsockname()[1]}"
            for arguments, part in [(["--url", wrong], "refused the login"), (["--url", closed], "cannot connect"),
                                    (["--url", wrong + "?a=b"], "bad broker URL"), ([wrong], "not expected"),
                                    (["guest:hunter2@127.0.0.1"], "not expected: ...@127.0.0.1"),
                                    ([f"--uri={wrong}"], "not expected: --uri=amqp://...@"),
                                    (["--help"], "Usage")]:
                result = subprocess.run([TOOL, "errors", "list", "--service", "s", *arguments], text=True,
                                        env=os.environ | {"TWOLANE_URL": wrong}, capture_output=True)
                self.assertIn(part, result.stdout + result.stderr)
                self.assertNotIn("hunter2", result.stdout + result.stderr)
        self.assertIn('"amqp://...@host"', self.errors_tool("show", 'amqp://guest:"hunter2@host', status=1)[1])


if __name__ == "__main__":
    unittest.main()

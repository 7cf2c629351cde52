"""scripts/install-packages, against stand-ins for Debian's tools and a scratch root folder."""

import os
import pty
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(os.environ["TWOLANE_SCRIPTS"], "install-packages")

RECORD = 'echo "$(basename "$0") $*" >>"$DPKG_ROOT/calls"\n'
STAND_INS = {
    "id": 'echo "$USER_ID"',
    "dpkg-query": """
        for name; do :; done
        case " $MISSING " in *" $name "*) [ -e "$DPKG_ROOT/got-$name" ] || exit 1;; esac
        echo installed
        """,
    "sudo": RECORD + 'exec "$@"',
    "systemctl": RECORD,
    "invoke-rc.d": RECORD,
    "update-rc.d": RECORD,
    # Like Debian's, it starts each service that policy-rc.d does not forbid.
    "apt-get": RECORD + """
        case "$*" in *" install "*) ;; *) exit 0;; esac
        cd "$DPKG_ROOT"
        case "$*" in *rabbitmq-server*)
          touch got-rabbitmq-server got-erlang-base
          install -m 755 /dev/null etc/init.d/rabbitmq-server
          touch lib/systemd/system/rabbitmq-server.service lib/systemd/system/epmd.socket
          ln -s /lib/systemd/system/epmd.socket etc/systemd/system/sockets.target.wants/
          for service in rabbitmq-server epmd.socket unrelated; do
            if [ ! -e usr/sbin/policy-rc.d ] || usr/sbin/policy-rc.d --quiet $service start; then
              echo "started $service" >>calls
            fi
          done
        esac
        exit "${APT_STATUS:-0}"
        """,
}
NEW_BROKER = "rabbitmq-server erlang-base"


class InstallPackages(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for folder in ("bin", "usr/sbin", "etc/init.d", "etc/systemd/system/sockets.target.wants",
                       "lib/systemd/system", "run/systemd/system"):
            (self.root / folder).mkdir(parents=True)
        for name, text in STAND_INS.items():
            self.write_script(self.root / "bin" / name, text)
        (self.root / "calls").touch()
        self.policy = self.root / "usr/sbin/policy-rc.d"

    def write_script(self, path, text):
        path.write_text("#!/bin/sh\n" + text)
        path.chmod(0o755)

    def install(self, *arguments, status=0, typed=None, **environment):
        """With `typed`, its input is a terminal."""
        stdin = subprocess.DEVNULL
        if typed is not None:
            keyboard, stdin = pty.openpty()
            self.addCleanup(os.close, keyboard)
            self.addCleanup(os.close, stdin)
            os.write(keyboard, typed)
        defaults = {"PATH": f"{self.root}/bin:/usr/bin:/bin", "DPKG_ROOT": str(self.root), "TMPDIR": str(self.root),
                    "USER_ID": "0"}
        result = subprocess.run([SCRIPT, *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                                stdin=stdin, env=defaults | environment, timeout=120)
        self.assertEqual(result.returncode, status, result.stdout)
        return result.stdout

    def calls(self, *programs):
        return [line for line in (self.root / "calls").read_text().splitlines() if line.split()[0] in programs]

    def test_it_does_and_says_nothing_when_nothing_is_missing(self):
        self.assertEqual(self.install("build", "runtime", USER_ID="1000"), "")
        self.assertEqual(self.calls("apt-get", "sudo"), [])

    def test_it_names_and_installs_only_what_is_missing_and_root_needs_no_sudo(self):
        self.assertEqual(self.install("build", "runtime", MISSING="uuid-dev cmake mypy"),
                         "Installing: cmake uuid-dev\n")
        self.assertRegex(self.calls("apt-get")[-1], " install --no-install-recommends cmake uuid-dev$")
        self.assertEqual(self.calls("sudo"), [])

    def test_another_user_gets_sudo(self):
        self.install("build", MISSING="cmake", USER_ID="1000")
        self.assertRegex(self.calls("sudo")[-1], "apt-get .* install .*cmake$")

    def test_on_a_terminal_sudo_needs_a_yes(self):
        for typed in (b"n\n", b"\n", b"yesterday\n", b"\x04"):
            self.assertIn("with sudo", self.install("build", status=1, typed=typed, MISSING="cmake", USER_ID="1000"))
        self.assertEqual(self.calls("sudo", "apt-get"), [])
        self.install("build", typed=b"Y\n", MISSING="cmake", USER_ID="1000")
        self.assertRegex(self.calls("sudo")[-1], "apt-get .* install .*cmake$")

    def test_on_a_terminal_root_is_asked_only_before_a_service_is_changed(self):
        self.assertIn("system services", self.install("broker", status=1, typed=b"n\n", MISSING=NEW_BROKER))
        self.assertEqual(self.calls("apt-get", "systemctl"), [])
        self.assertFalse(self.policy.exists())
        self.assertEqual(self.install("build", typed=b"", MISSING="cmake"), "Installing: cmake\n")

    def test_a_dry_run_installs_nothing(self):
        self.assertEqual(self.install("--dry-run", "build", MISSING="cmake"), "Would install: cmake\n")
        self.assertEqual(self.calls("apt-get"), [])

    def test_an_unknown_list_is_named(self):
        self.assertIn("no list 'bulid'", self.install("bulid", status=1))

    def test_a_new_system_broker_never_starts_and_is_left_disabled(self):
        self.install("broker", MISSING=NEW_BROKER)
        self.assertEqual(self.calls("started"), ["started unrelated"])
        self.assertEqual(self.calls("update-rc.d"), ["update-rc.d rabbitmq-server disable"])
        self.assertCountEqual(self.calls("systemctl"), ["systemctl --quiet disable --now rabbitmq-server.service",
                                                        "systemctl --quiet disable --now epmd.socket"])
        self.assertFalse(self.policy.exists())

    def test_it_is_disabled_for_the_next_boot_when_systemd_is_not_running(self):
        (self.root / "run/systemd/system").rmdir()
        self.install("broker", MISSING=NEW_BROKER)
        self.assertEqual(list((self.root / "etc/systemd/system/sockets.target.wants").iterdir()), [])

    def test_a_failed_install_fails_and_still_cleans_up(self):
        self.assertIn("could not install", self.install("broker", status=1, MISSING=NEW_BROKER, APT_STATUS="100"))
        self.assertFalse(self.policy.exists())
        self.assertEqual(self.calls("update-rc.d"), ["update-rc.d rabbitmq-server disable"])

    def test_the_users_own_policy_stays_and_a_broker_that_it_let_start_is_stopped(self):
        self.write_script(self.policy, "exit 0")
        self.install("broker", MISSING=NEW_BROKER)
        self.assertEqual(self.policy.read_text(), "#!/bin/sh\nexit 0")
        self.assertEqual(self.calls("invoke-rc.d"), ["invoke-rc.d rabbitmq-server stop"])

    def test_a_broker_that_the_user_already_had_is_left_alone(self):
        self.write_script(self.root / "etc/init.d/rabbitmq-server", "")
        self.install("build", "broker", MISSING="cmake")
        self.assertEqual(self.calls("systemctl", "invoke-rc.d", "update-rc.d"), [])

    def test_a_broker_that_did_not_come_from_debian_is_left_alone(self):
        self.write_script(self.root / "etc/init.d/rabbitmq-server", "")
        self.install("build", MISSING="cmake " + NEW_BROKER)
        self.assertEqual(self.calls("systemctl", "invoke-rc.d", "update-rc.d"), [])


if __name__ == "__main__":
    unittest.main()

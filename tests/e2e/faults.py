"""Crashes, failing calls and disks of their own, for the reliability tests."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from harness import BINARY, boss_line

# `tools/test soak` sets this, and each test then takes its long form.
SOAK = bool(os.environ.get("CDRSTORE_SOAK"))
SUBSCRIBERS = ["13900000412", "13900000413"]


class Fault:
    """Spoils the Nth call that changes a file. See tests/faults/fault_injector.cc."""

    def __init__(self, folder, at, kind, no_sync=False):
        self.mark = folder / "fault-happened"
        shutil.rmtree(self.mark, ignore_errors=True)
        self.env = os.environ | {
            "LD_PRELOAD": str(BINARY.parent / "tests/libfault_injector.so"),
            "FAULT_AT": str(at),
            "FAULT_KIND": kind,
            "FAULT_MARK": str(self.mark),
        }
        if no_sync:
            self.env["FAULT_NO_SYNC"] = "1"

    @property
    def happened(self):
        return self.mark.exists()


def steps(short_stride):
    """1, 2, 3... in the long form, and every few in the short one. The caller breaks out."""
    yield from range(1, 2000, 1 if SOAK else short_stride)
    raise AssertionError("the work never ended before its fault")


def calls(name, count=40, month="201704"):
    """Records that no other name has, for all of SUBSCRIBERS."""
    return [
        boss_line(SUBSCRIBERS[i % 2], f"{month}{1 + i % 28:02}092802", note=f"{name}-{i}")
        for i in range(count)
    ]


def all_records(site):
    return sorted(line for number in SUBSCRIBERS for line in site.query(number))


def loaded_names(site):
    return sorted(entry["name"] for entry in site.files("--state", "loaded"))


def files_below(folder):
    """Without lock files and other hidden ones, but with those in hidden folders."""
    found = (os.path.join(top, name) for top, _, names in os.walk(folder) for name in names)
    return [path for path in found if not os.path.basename(path).startswith(".")]


def as_root(*command, check=True):
    prefix = [] if os.geteuid() == 0 else ["sudo", "-n"]
    return subprocess.run([*prefix, *map(str, command)], check=check, capture_output=True)


@contextmanager
def mounted(folder, *source):
    folder.mkdir(parents=True, exist_ok=True)
    if (result := as_root("mount", *source, folder, check=False)).returncode != 0:
        reason = result.stderr.decode()
        assert "bad superblock" not in reason, reason
        pytest.skip(f"needs to mount a file system: {reason}")
    try:
        as_root("chown", os.getuid(), folder)
        yield folder
    finally:
        as_root("umount", "--lazy", folder)

"""What the intake tests share: records written `number|time|id|text`."""

from harness import NUMBER, wait_until

N = NUMBER
T = "20170418092802"
SIMPLE = {"name": "simple", "subscriber": 1, "time": 2}


def record(id=1, text="x", number=N, when=T):
    return f"{number}|{when}|{id}|{text}"


def records(count, start=1, **fields):
    return [record(i, **fields) for i in range(start, start + count)]


def content(lines, encoding="utf-8"):
    return "".join(f"{line}\n" for line in lines).encode(encoding)


def use_layout(site, **keys):
    site.configure(layouts=[SIMPLE | keys])


def counts(entry):
    return tuple(entry[key] for key in ("state", "read", "stored", "duplicate", "rejected"))


def states(site):
    return [entry["state"] for entry in site.files()]


def stored(site, number=N):
    return sorted(site.query(number))


def files_below(folder):
    """Hidden ones left out."""
    return sorted(p for p in folder.rglob("*") if p.is_file() and not p.name.startswith("."))


def wait_for_drop(site, entries):
    """Waits until the ledger has that many entries and no file is left in the drop directory."""
    wait_until(lambda: len(site.files()) >= entries and not list(site.drop.glob(".claim-*")))
    return site.files()

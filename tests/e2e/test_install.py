"""What `cmake --install` puts in place. `tools/test package` tries the Debian package."""

import re
import subprocess

from harness import BINARY, Site, boss_line


def output(*command):
    return subprocess.run(command, check=True, text=True, capture_output=True).stdout


def test_the_installed_program_manual_and_completion(tmp_path):
    prefix = tmp_path / "prefix"
    output("cmake", "--install", BINARY.parent, "--prefix", prefix)
    program = prefix / "bin/cdrstore"
    site = Site(tmp_path / "site")
    output(program, "load", "--config", site.config, site.write("a", [boss_line()]))
    assert site.query() == [boss_line()]
    assert (
        f"ExecStart={program} serve" in (prefix / "lib/systemd/system/cdrstore.service").read_text()
    )

    def complete(*words):
        script = 'source "$0"; COMP_WORDS=(cdrstore "$@"); COMP_CWORD=$#; _cdrstore;'
        script += 'echo "${COMPREPLY[@]}"'
        path = prefix / "share/bash-completion/completions/cdrstore"
        return output("bash", "-c", script, path, *words).split()

    commands = re.findall(r"^  ([a-z][a-z-]+) ", output(program, "--help"), re.M)
    assert "serve" in commands and complete("") == [*commands, "--help", "--version"]
    assert complete("restore", "x", "--re") == ["--replay"]
    assert complete("load", "some/fi") == []

    page = prefix / "share/man/man1/cdrstore.1"
    output("mandoc", "-Tlint", "-Werror", page)
    text = re.sub(".\b", "", output("mandoc", "-Tascii", page))
    assert all(f"\n   {command}\n" in text for command in commands)
    assert "--skip-missing" in text

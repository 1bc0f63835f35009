"""Builds the manual's front page and its gallery:  python benchmarks/gallery.py

It runs each command of their `console` blocks in a scratch folder, writes what that prints below it, and puts the
pictures and pages that the commands make in docs/images. It needs `pip install ".[plot]"`.
"""

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "docs" / "index.md", ROOT / "docs" / "gallery.md"]


def printed_by(command, folder):
    """Run a command as a shell would, with this Python's dimsolve, and return what it prints."""
    python = shlex.quote(sys.executable)
    line = re.sub(r"^dimsolve", lambda _: f"{python} -m dimsolve", re.sub(r"^python", lambda _: python, command))
    done = subprocess.run(line, shell=True, cwd=folder, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise RuntimeError(f"{command} ended with the status {done.returncode}:\n{done.stdout}{done.stderr}")
    return "".join(f"{row.rstrip()}\n" for row in done.stdout.splitlines())


def rebuilt(text, folder):
    """Return a page with the present output of each of its commands."""

    def block(found):
        commands = re.findall(r"^\$ ((?:.*\\\n)*.*)", found[1], re.MULTILINE)
        return "```console\n" + "".join(f"$ {command}\n{printed_by(command, folder)}" for command in commands) + "```"

    shutil.copytree(ROOT / "examples", Path(folder, "examples"), dirs_exist_ok=True)
    return re.sub(r"^```console\n(.*?)^```", block, text, flags=re.MULTILINE | re.DOTALL)


def main():
    for page in PAGES:
        with tempfile.TemporaryDirectory() as folder:
            text = rebuilt(page.read_text("utf-8"), folder)
            for name in set(re.findall(r"\]\(images/([^)]+)\)", text)):
                shutil.copyfile(Path(folder, name), page.parent / "images" / name)
        page.write_text(text, "utf-8")


if __name__ == "__main__":
    main()

"""The quick form of clean_root.py: installs a build, and uses it with the environment hidden."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from contents import check_contents, output_of
from screen import virtual_screen
from walkthrough import User, use_command_line, use_window

SKIPPED = 77
TOOLS = ("Xvfb", "xdotool", "desktop-file-validate", "appstreamcli", "man", "unshare")


def missing_libraries() -> list[str]:
    table = Path(__file__).resolve().parents[2] / "packaging/linux/system-libraries.txt"
    rows = (line.split() for line in table.read_text().splitlines()[1:])
    known = output_of("/sbin/ldconfig", "--print-cache")
    return [package for package, name in rows if not re.search(rf"\s{name}[.]so", known)]


def main(build: str, environment: str) -> int:
    hide = 'mount -t tmpfs none "$0" && mount -t tmpfs none "$1" && shift && exec "$@"'
    enter = ["unshare", "--map-root-user", "--mount", "sh", "-c", hide, build, environment]
    if missing := [tool for tool in TOOLS if not shutil.which(tool)] + missing_libraries():
        print("Skipped: there is no", ", ".join(missing))
        return SKIPPED
    if subprocess.run([*enter, "true"]).returncode != 0:
        print("Skipped: folders cannot be hidden without user namespaces.")
        return SKIPPED

    with tempfile.TemporaryDirectory() as name, virtual_screen(Path(name)) as screen:
        first, prefix, home = (Path(name, part) for part in ("first", "Fibra déplacé", "home"))
        cmake = f"{environment}/bin/cmake"
        output_of(cmake, "--install", build, "--component", "program", "--prefix", first)
        first.rename(prefix)
        home.mkdir()
        check_contents(prefix)
        user = User(enter, Path("/"), str(home), str(prefix), screen)
        use_command_line(user)
        use_window(user, ["fibra"])
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

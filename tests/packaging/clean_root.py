"""Installs, uses and removes the Linux packages of a folder in a new Debian 12 root. Needs root."""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from contents import check_contents, output_of
from screen import Screen, virtual_screen
from walkthrough import User, seconds_to_start, use_command_line, use_window

MOST_BYTES = 250_000_000
# What any desktop has, to open a file by its type as a double click does.
DESKTOP = ("shared-mime-info", "desktop-file-utils", "libglib2.0-bin")
DOUBLE_CLICK = ["gio", "open"]
# The mounts are private to each command, so none is left when the root is deleted. Under a mere
# chroot the kernel would refuse mpirun a network of its own.
MOUNT = """mount --bind "$0" "$0" && cd "$0" || exit
           for folder in proc sys dev; do mount --rbind /$folder $folder || exit; done
           pivot_root . mnt && umount --lazy /mnt && exec /usr/sbin/chroot "$@" """


class Debian:
    def __init__(self, root: Path) -> None:
        self.root = root
        output_of("debootstrap", "--variant=minbase", "bookworm", root)

    def enter(self, name: str) -> list[str]:
        root = str(self.root)
        return ["unshare", "--mount", "sh", "-c", MOUNT, root, f"--userspec={name}:{name}", "/"]

    def run(self, *words: str) -> str:
        settings = ("PATH=/usr/sbin:/usr/bin:/sbin:/bin", "DEBIAN_FRONTEND=noninteractive")
        return output_of(*self.enter("root"), "env", *settings, *words)

    def apt(self, *words: str) -> None:
        self.run("apt-get", "--yes", "--no-install-recommends", *words)

    def new_user(self, name: str, prefix: str, screen: Screen) -> User:
        self.run("useradd", "--create-home", name)
        return User(self.enter(name), self.root, f"/home/{name}", prefix, screen)

    def traces_of_fibra(self, folder: str) -> list[str]:
        """Files that are named after it, and caches that still list it."""
        top = self.root / folder
        named = [file for file in top.rglob("*") if "fibra" in file.name.lower()]
        caches = [*top.rglob("mimeinfo.cache"), *top.rglob("globs2")]
        return [str(file) for file in named + [c for c in caches if b"fibra" in c.read_bytes()]]


def use(user: User) -> None:
    assert user.run("id", "-u") != "0\n"
    check_contents(user.outside(user.prefix))
    use_command_line(user)
    use_window(user, DOUBLE_CLICK)
    seconds = statistics.median(seconds_to_start(user) for _ in range(5))
    print(f"  It decomposed, saved and reopened the sample. A warm start takes {seconds:.2f} s.")


def try_deb(debian: Debian, package: Path, screen: Screen) -> None:
    shutil.copy(package, debian.root / "tmp/package.deb")
    debian.apt("install", *DESKTOP, "/tmp/package.deb")
    tools = [
        name
        for name in ("cc", "gcc", "make", "python3")
        if (debian.root / "usr/bin" / name).exists()
    ]
    assert not tools, f"The root has {tools}"
    assert debian.traces_of_fibra("usr")
    use(debian.new_user("deb", "/usr", screen))
    debian.apt("remove", "fibra")
    left = [
        trace for folder in ("usr", "etc", "opt", "var") for trace in debian.traces_of_fibra(folder)
    ]
    assert not left, f"Removal left {left}"


def try_archive(debian: Debian, archive: Path, screen: Screen) -> None:
    prefix = "/home/archive/Mes programmes é"
    user = debian.new_user("archive", prefix, screen)
    shutil.copy(archive, user.outside("archive.tar.gz"))
    user.run("mkdir", prefix)
    user.run("tar", "-xf", "archive.tar.gz", "--strip-components=1", "-C", prefix)
    user.run(f"{prefix}/add-to-desktop")
    use(user)
    user.run(f"{prefix}/add-to-desktop", "--remove")
    shared = "home/archive/.local/share"
    left = [
        trace
        for part in ("applications", "icons", "mime")
        for trace in debian.traces_of_fibra(f"{shared}/{part}")
    ]
    assert not left, f"Removal left {left}"


def main(folder: Path) -> None:
    (package,), (archive,) = folder.glob("*.deb"), folder.glob("*.tar.gz")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name, virtual_screen(Path(name)) as screen:
        print("Making a Debian 12 root", flush=True)
        debian = Debian(Path(name, "root"))
        for file, attempt in ((package, try_deb), (archive, try_archive)):
            print(f"{file.name}: {file.stat().st_size / 1e6:.0f} MB", flush=True)
            assert file.stat().st_size < MOST_BYTES
            attempt(debian, file, screen)
    print("2 passed, 0 failed")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Builds the installer in the working folder, and uses it under Wine."""

import os
import subprocess
import unittest
from pathlib import Path

DRIVE = Path(os.environ["WINEPREFIX"]) / "drive_c"
INSTALLED = DRIVE / "Program Files/Fibra"
START_MENU = DRIVE / "ProgramData/Microsoft/Windows/Start Menu/Programs/Fibra"
EXTENSION = r"HKLM\Software\Classes\.fibra"
PROJECT_TYPE = r"HKLM\Software\Classes\Fibra.Project"
UNINSTALL = r"HKLM\Software\Microsoft\Windows\CurrentVersion\Uninstall\Fibra"


def wine(*words: str) -> None:
    """Returns when all that it has started has ended too."""
    subprocess.run(["wine", *words], check=True)
    subprocess.run(["wineserver", "--wait"], check=True)


def registry(key: str) -> str:
    return subprocess.run(
        ["wine", "reg", "query", key], capture_output=True, text=True, check=False
    ).stdout


def exists(key: str) -> bool:
    return subprocess.run(["wine", "reg", "query", key], check=False).returncode == 0


def uninstall() -> None:
    wine(r"C:\Program Files\Fibra\Uninstall.exe", "/S")


class Installer(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        subprocess.run(["cpack"], check=True)

    def setUp(self) -> None:
        wine("./fibra-1.2.3-windows-x86_64.exe", "/S")

    def test_a_project_opens_until_all_is_removed(self) -> None:
        files = [file for file in INSTALLED.rglob("*") if file.is_file()]
        self.assertCountEqual(
            [str(file.relative_to(INSTALLED)) for file in files],
            [
                "Uninstall.exe",
                "bin/fibra.exe",
                "bin/fibra-cli.exe",
                "bin/libfibra_arrow.dll",
                "bin/needed.dll",
                "bin/qt.conf",
                "bin/vcruntime140.dll",
                "plugins/iconengines/qsvgicon.dll",
                "plugins/imageformats/qsvg.dll",
                "plugins/platforms/qwindows.dll",
                "share/doc/fibra/NOTICES.txt",
            ],
        )
        self.assertEqual(
            (INSTALLED / "share/doc/fibra/NOTICES.txt").read_text(),
            "needed.dll qsvg.dll qsvgicon.dll qwindows.dll vcruntime140.dll",
        )
        program = (INSTALLED / "bin/fibra.exe").read_bytes()
        self.assertTrue("ProductVersion\0001.2.3".encode("utf-16-le") in program)
        self.assertTrue(b"\x89PNG" in program)
        self.assertTrue((START_MENU / "Fibra.lnk").exists())
        self.assertIn("1.2.3", registry(UNINSTALL))

        project = DRIVE / "Zoë Дом 東京.fibra"
        project.write_text("")
        wine("start", "/wait", rf"C:\{project.name}")
        self.assertEqual(project.read_text(), "opened 42")

        uninstall()
        self.assertFalse(INSTALLED.exists())
        self.assertFalse(START_MENU.exists())
        self.assertEqual([key for key in (EXTENSION, PROJECT_TYPE, UNINSTALL) if exists(key)], [])

    def test_another_program_keeps_the_extension(self) -> None:
        self.addCleanup(wine, "reg", "delete", EXTENSION, "/f")
        wine("reg", "add", EXTENSION, "/ve", "/d", "Other.Program", "/f")
        uninstall()
        self.assertIn("Other.Program", registry(EXTENSION))
        self.assertFalse(exists(PROJECT_TYPE))


if __name__ == "__main__":
    unittest.main()

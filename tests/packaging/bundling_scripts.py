"""The licence gate and the change of prefix, on a made-up environment."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PACKAGING = Path(__file__).resolve().parents[2] / "packaging"
GPL = "GNU GENERAL PUBLIC LICENSE\nVersion 3"


class BundlingTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "conda-meta").mkdir()
        self.install("tool", "GPL-3.0-only", GPL)

    def install(self, name: str, licence: str, text: str, recipe: str = "") -> None:
        info = self.folder / name / "info"
        (info / "licenses").mkdir(parents=True, exist_ok=True)
        (info / "about.json").write_text(json.dumps({"extra": {"remote_url": recipe}}))
        if text:
            (info / "licenses/COPYING").write_text(text)
        record = {"name": name, "version": "1", "license": licence, "files": [f"lib/{name}.so"]}
        record["extracted_package_dir"] = str(info.parent)
        (self.folder / f"conda-meta/{name}.json").write_text(json.dumps(record))

    def notices_for(self, name: str) -> str:
        """Or the reason why there are none."""
        output = self.folder / "NOTICES.txt"
        command = [PACKAGING / "notices.py", "--environment", self.folder, "--output", output]
        command.append(self.folder / f"lib/{name}.so")
        result = subprocess.run(
            [sys.executable, *map(str, command)], capture_output=True, text=True
        )
        return output.read_text() if result.returncode == 0 else result.stderr

    def test_only_the_gpl_without_a_way_out_is_refused(self) -> None:
        refused = ["GPL-2.0-only", "GPL-3.0-or-later", "AGPL-3.0-only", "MIT AND GPL-2.0-only", ""]
        refused += ["(MIT OR Zlib) AND GPL-2.0-only", "GPL-2.0-only OR GPL-3.0-only"]
        allowed = ["MIT", "LGPL-3.0-only", "GPL-2.0-only OR FTL", "MIT AND (GPL-2.0-only OR FTL)"]
        allowed += ["GPL-3.0-only WITH GCC-exception-3.1"]
        for licence in refused + allowed:
            with self.subTest(licence):
                self.install("part", licence, "Its terms.")
                expected = "cannot be bundled" if licence in refused else "Its terms."
                self.assertIn(expected, self.notices_for("part"))

    def test_the_lgpl_brings_the_gpl_and_nothing_else_is_listed(self) -> None:
        self.install("part", "LGPL-3.0-only", "Its terms.")
        self.assertIn(GPL, self.notices_for("part"))
        self.assertNotIn("tool", self.notices_for("part"))

    def test_a_missing_text_comes_from_a_twin_or_is_an_error(self) -> None:
        self.install("part", "MIT", "", recipe="shared")
        self.assertIn("was not found", self.notices_for("part"))
        self.install("twin", "MIT", "Their terms.", recipe="shared")
        self.assertIn("Their terms.", self.notices_for("part"))

    def test_a_file_without_an_owner_is_refused(self) -> None:
        self.assertIn("licence is unknown", self.notices_for("stray"))

    def test_strings_in_a_library_keep_their_places(self) -> None:
        library, text = self.folder / "library", self.folder / "text"
        library.write_bytes(b"\x7fELF\0/long/old/a:/long/old/b\0next\0")
        text.write_bytes(b"driver /long/old/a\n")
        script = PACKAGING / "linux/replace_prefix.py"
        subprocess.run([sys.executable, script, "/long/old", "/new", library, text], check=True)
        self.assertEqual(library.read_bytes(), b"\x7fELF\0/new/a:/new/b" + 11 * b"\0" + b"next\0")
        self.assertEqual(text.read_bytes(), b"driver /new/a\n")


if __name__ == "__main__":
    unittest.main()

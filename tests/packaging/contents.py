"""What an installed tree must hold, and must not."""

import os
import re
import subprocess
from pathlib import Path

NOT_BUNDLED = re.compile(
    r"(libc|libX\w+|libxcb.*|libxkbcommon.*|libfontconfig|libE?GL\w*|libOpenGL|libcuda)\.so.*"
    r"|.*(python|conda|cublas|cusparse|readline).*"
)


def output_of(*command: str | Path) -> str:
    environment = {**os.environ, "LC_ALL": "C.UTF-8"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, f"{command}: {result.stdout}{result.stderr}"
    return result.stdout + result.stderr


def completions(share: Path, typed: str) -> list[str]:
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _fibra_cli fibra-cli "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
                echo "${COMPREPLY[@]}" """
    file = share / "bash-completion/completions/fibra-cli"
    return output_of("bash", "-c", script, file, *typed.split(" ")).split()


def check_contents(prefix: Path) -> None:
    share = prefix / "share"
    names = {file.name for file in (prefix / "lib/fibra").rglob("*")}
    assert not list(filter(NOT_BUNDLED.fullmatch, names)), list(
        filter(NOT_BUNDLED.fullmatch, names)
    )
    assert {"libqxcb.so", "libqwayland.so", "libxdg-shell.so"} <= names

    assert output_of("desktop-file-validate", share / "applications/org.fibra.Fibra.desktop") == ""
    output_of(
        "appstreamcli", "validate", "--no-net", share / "metainfo/org.fibra.Fibra.metainfo.xml"
    )

    assert not (share / "doc/fibra/copyright").is_symlink()
    notices = (share / "doc/fibra/copyright").read_text()
    for expected in ("qt6-main", "vtk-base", "libarrow", "eigen", "GNU LESSER GENERAL PUBLIC"):
        assert expected in notices, expected

    manual = output_of("man", "--warnings", "--local-file", share / "man/man1/fibra-cli.1.gz")
    assert "warning:" not in manual and "--hostfile" in manual and "cp INPUT --rank N" in manual
    assert completions(share, "fibra-cli s") == [
        "source-rows",
        "structure",
        "sweep",
        "scores",
        "sddmm",
        "script",
    ]
    assert completions(share, "fibra-cli prepare sl") == ["slice"]
    assert completions(share, "fibra-cli cp x.tns --ran") == ["--rank"]
    assert completions(share, "fibra-cli cp x.tns --method non") == ["nonneg", "nonneg-huber"]
    assert completions(share, "fibra-cli cp x.tns -o ") == []

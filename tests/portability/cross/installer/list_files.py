"""In place of notices.py, with its arguments: lists the files that it is given."""

import argparse
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("--environment", type=Path, required=True)
parser.add_argument("--output", type=Path, required=True)
parser.add_argument("files", type=Path, nargs="+")
options = parser.parse_args()
names = [file.relative_to(options.environment).name for file in options.files]
options.output.write_text(" ".join(sorted(names)))

"""Checks replay and script: … FIBRA-CLI."""

import json
import os
import subprocess
import unittest

from commands import CLI, CommandCase


class Repeating(CommandCase):
    def write_month(self, name: str, month: int, scales: list[int]) -> None:
        """Two teams, each at its own place."""
        rows = [
            f"2024-0{month}-0{day},{who},{place}\n" * (scale * day)
            for day in range(1, 6)
            for scale, team, place in zip(scales, ("ab", "cd"), "xy", strict=True)
            for who in team
        ]
        self.write(name, "day,who,place\n" + "".join(rows))

    def setUp(self) -> None:
        super().setUp()
        self.write_month("it's $January.csv", 1, [5, 2])
        self.write_month("feb.csv", 2, [2, 5])
        self.write("teams.csv", "who,team\na,red\nb,red\nc,blue\nd,blue\n")
        for line in (
            'import "it\'s $January.csv" --mode day --mode who --mode place '
            "--result-name='-all; `x`'",
            "annotate p.fibra teams.csv --mode who",
            "cp p.fibra --rank 2 --method poisson --result-name teams",
            "prepare subset 'p.fibra:-all; `x`' --mode who --attribute team --keep red "
            "--result-name red",
            "prepare slice p.fibra:red --mode day --keep 2024-01-02 --result-name second",
            "cp p.fibra:second --rank 1 --result-name last",
        ):
            self.fibra(line + " -o p.fibra")

    def test_a_step_that_no_longer_applies_stops_only_its_branch(self) -> None:
        self.assertEqual(len(self.fibra("replay p.fibra --with feb.csv --plan-only")["rows"]), 5)
        done = self.attempt("replay p.fibra --with feb.csv -o q.fibra --json")
        self.assertEqual(done.returncode, 1)
        self.assertIn("Only 3 of 5 steps ran", done.stderr)
        rows = json.loads(done.stdout)["rows"]
        self.assertEqual([row["done"] for row in rows], [True, True, True, False, False])
        self.assertIn("2024-01-02", rows[3]["problem"])
        self.assertEqual(self.fibra("info q.fibra:red")["sum"], 60)

    def test_clusters_are_found_again_for_the_steps_that_need_them(self) -> None:
        self.fibra("clusters p.fibra:teams --mode who --as side -o p.fibra")
        self.fibra(
            "prepare subset 'p.fibra:-all; `x`' --mode who --attribute side --keep 1 "
            "--result-name side -o p.fibra"
        )
        self.assertNotIn(
            "attribute", self.attempt("replay p.fibra --with feb.csv -o q.fibra").stderr
        )
        self.assertEqual(self.fibra("info q.fibra:side")["shape"], [5, 2, 2])
        path = {"PATH": f"{CLI.parent}:{os.environ['PATH']}"}
        script = ["sh", "-c", self.attempt("script p.fibra:side").stdout]
        subprocess.run(
            script, cwd=self.folder, env=os.environ | path, capture_output=True, check=True
        )
        self.assertEqual(self.facts("info analysis.fibra:side"), self.facts("info p.fibra:side"))

    def test_a_clustered_model_is_scripted_before_its_clusters(self) -> None:
        self.fibra("clusters p.fibra:teams --mode who -o p.fibra")
        lines = self.attempt("script p.fibra:teams").stdout.splitlines()
        self.assertEqual([line.split()[1] for line in lines[-2:]], ["cp", "clusters"])
        self.assertIn("clusters analysis.fibra:teams ", lines[-1])

    def test_attributes_that_were_joined_through_a_model_do_not_need_it(self) -> None:
        self.write("ages.csv", "who,age\na,1\nb,2\nc,3\nd,4\n")
        self.fibra("annotate p.fibra:teams ages.csv --mode who -o p.fibra")
        script = self.attempt("script p.fibra:last").stdout
        self.assertIn("ages.csv", script)
        self.assertNotIn("poisson", script)

    def test_the_script_gives_the_same_numbers_in_an_empty_folder(self) -> None:
        script = self.attempt("script p.fibra").stdout
        (self.folder / "empty").mkdir()
        environment = os.environ | {"PATH": f"{CLI.parent}:{os.environ['PATH']}"}
        for status in (0, 1):
            done = subprocess.run(
                ["sh", "-c", script],
                cwd=self.folder / "empty",
                env=environment,
                capture_output=True,
                check=False,
            )
            self.assertEqual(done.returncode, status, done.stderr)
        for name in ("teams", "last"):
            self.assertEqual(
                *(
                    self.fibra(f"info {file}:{name}")["weights"]
                    for file in ("p.fibra", "empty/analysis.fibra")
                )
            )
        self.assertNotIn("poisson", self.attempt("script p.fibra:last").stdout)


if __name__ == "__main__":
    unittest.main()

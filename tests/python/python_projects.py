"""Projects are opened, saved, added to and replayed."""

import os
import unittest
from pathlib import Path
from unittest import mock

import fibra
import pandas as pd
from examples import InScratchFolder, planted, visits
from numpy.testing import assert_array_equal


class Projects(InScratchFolder):
    def setUp(self):
        super().setUp()
        visits().to_csv("visits.csv", index=False)
        self.data = fibra.import_("visits.csv", mode=["who", "where", "what"])
        fibra.annotate(self.data, mode="who")
        red = fibra.prepare.subset(
            self.data, mode="who", attribute="team", keep="red", result_name="red"
        )
        self.model = fibra.cp(red, rank=1, result_name="first")
        self.model.components = ["All"]

    def test_a_result_is_saved_once_with_all_that_it_was_made_from(self):
        for _ in range(2):
            self.model.save("p.fibra")
        project = fibra.open("p.fibra")
        self.assertEqual(list(project), ["visits", "red", "first"])
        model = project["first"]
        self.assertEqual((model.fit, model.components), (self.model.fit, ["All"]))
        self.assertEqual(model.attributes("who"), {"team": ["red", "red"]})
        assert_array_equal(model.factors[1], self.model.factors[1])
        project.add(fibra.cp(model.parent, rank=2, result_name="first"))
        project.save()
        self.assertEqual(fibra.open("p.fibra")["first (2)"].parent.name, "red")

    def test_no_work_is_overwritten_unasked(self):
        self.model.save("p.fibra")
        other = fibra.Project(fibra.tensor(planted()))
        self.assertRaisesRegex(fibra.Error, "overwrite=True", other.save, "p.fibra")
        self.assertRaisesRegex(fibra.Error, "visits.csv", self.model.save, "visits.csv")
        opened = fibra.open("p.fibra")
        other["array"].save("p.fibra")
        self.assertRaises(fibra.Error, opened.save)
        self.assertEqual(len(fibra.open("p.fibra")), 4)

    def test_a_replay_takes_what_is_beneath_the_data(self):
        self.model.save("p.fibra")
        for data in (self.data, fibra.open("p.fibra")["visits"], "p.fibra"):
            again = fibra.replay(data, with_=visits()[:100])
            self.assertEqual(again.steps["done"].tolist(), [True] * 3)
            model = list(again.values())[-1]
            self.assertEqual((model.parent.sum, model.components), (40, ["All"]))

    def test_names_follow_their_components_when_the_weights_change_places(self):
        def teams(red, blue):
            return pd.DataFrame(
                {"who": list("abcd"), "place": list("xxyy"), "n": [red, red, blue, blue]}
            )

        data = fibra.tensor(teams(5, 2))
        model = fibra.cp(data, rank=2, method="poisson")
        model.components = ["red", "blue"]
        _, again = fibra.replay(data, with_=teams(2, 5)).values()
        self.assertEqual(again.components, ["blue", "red"])

    def test_a_validation_is_kept_and_repeated(self):
        model = fibra.cp(self.data, rank=1, result_name="whole")
        fibra.validate(model, mode="who")
        fibra.replay(self.data, with_="visits.csv").save("p.fibra")
        self.assertIn("fibra.validate(", fibra.script("p.fibra", python=True).script)

    def test_the_manuals_study_runs(self):
        page = (Path(__file__).parents[2] / "docs/manual/python.md").read_text("utf-8")
        exec(page.split("```python")[1].split("```")[0], {})
        _, model = fibra.open("study.fibra").values()
        self.assertEqual(model.attributes("who"), {"team": list("RRBB")})

    def test_released_projects_open_and_are_saved_whole(self):
        fixtures = list((Path(__file__).parents[1] / "project").rglob("*.fibra"))
        self.assertGreaterEqual(len(fixtures), 5)
        for fixture in fixtures:
            project = fibra.open(fixture)
            project.save("copy.fibra", overwrite=True)
            facts = [
                [item.facts for item in each.values()]
                for each in (project, fibra.open("copy.fibra"))
            ]
            self.assertEqual(*facts)

    def test_the_findings_of_format_6_are_all_there(self):
        project = fibra.open(Path(__file__).parents[1] / "project/version-6-findings.fibra")
        self.assertEqual(project["visits"].attributes("who")["team"].count("red"), 2)
        self.assertEqual(project["smooth"].constraints[0]["kind"], "smooth")
        self.assertEqual(project["bernoulli"].method, "bernoulli")
        self.assertEqual(len(project["coupled"].coupled), 2)
        self.assertEqual(len(fibra.profiles(project["shifting"])), 15)
        self.assertGreater(project["bench"].sum, 0)
        self.assertEqual(project["validated"].components, ["All"])
        self.assertIn("validate", fibra.script(project["validated"]).script)

    def test_show_hands_the_file_to_the_window(self):
        self.model.save("-p.fibra")
        with mock.patch.dict(os.environ, PATH=os.getcwd()):
            self.assertRaisesRegex(fibra.Error, "not installed", fibra.show, "-p.fibra")
            Path("fibra").write_text('#!/bin/sh\necho "$1" > opened\n')
            Path("fibra").chmod(0o755)
            fibra.show("-p.fibra").wait()
        self.assertEqual(Path("opened").read_text().strip(), os.path.abspath("-p.fibra"))


if __name__ == "__main__":
    unittest.main()

"""Every operation of the table is a function, which can be watched and stopped."""

import ast
import os
import signal
import threading
import unittest
from pathlib import Path

import fibra
import numpy as np
import pandas as pd
from examples import InScratchFolder, planted, visits
from fibra.signatures import OPERATIONS
from numpy.testing import assert_allclose

KEYWORDS = {
    "slice": {"drop": "Bob's"},
    "reorder": {"order": (3, 1, 2)},
    "drop-entry": {"cell": ["Ann", "Oslo", "x"]},
    "label": {"names": ["a", "b, c"]},
    "unknown": {"where": "who = 'Bob''s'"},
    "scatter": {"width": 1},
    "subset": {"attribute": "team", "keep": "red"},
    "split": {"attribute": "team"},
    "groups": {"by": "team"},
    "neighbours": {"label": "Bob's"},
    "sweep": {"ranks": range(1, 3)},
    "parafac2-sweep": {"ranks": range(1, 3)},
    "tucker": {"ranks": (2, 2, 2)},
    "bench": {"widths": [2], "repeats": 1},
    "replay": {"with_": "visits.csv"},
    "refit": {"without": "who==Cy"},
    "predict": {"cell": ("Dee", "Rome, IT", "y")},
    "log10": {"floor": 1},
    "import": {"mode": "who"},
}
ENDLESS = {"rank": 20, "tol": 0, "iters": 1_000_000}


def function_of(operation):
    group = operation.entry["group"]
    return getattr(getattr(fibra, group) if group else fibra, operation.entry["name"])


class Operations(InScratchFolder):
    def test_each_runs_and_is_made_again_by_its_script(self):
        visits().to_csv("visits.csv", index=False)
        Path("more.csv").write_text("who,where,what\nEd,Oslo,x\n")
        Path("eem.csv").write_text(",300,310\n300,1,2\n450,3,4\n")
        np.save("m.npy", np.eye(3) + 1)
        modes = ["who", "where", "what"]
        data = fibra.import_("visits.csv", mode=modes, attribute="who=team")
        model = fibra.cp(data, rank=2, iters=3)
        inputs = {
            "import": ["visits.csv"],
            "read": ["m.npy"],
            "convert": [data, "out.npz"],
            "scatter": [fibra.import_("eem.csv", columns_as="excitation", rows_as="emission")],
            "profiles": [fibra.parafac2(data, rank=2, slices=1, varying=2, iters=3)],
            "append": [data, fibra.import_("more.csv", mode=modes)],
            "multiply": [data, "random:3x2"],
            "sddmm": ["m.npy"] * 3,
            "eval": ["Y[i] = X[i,j,k] * X[i,j,k]", {"X": data}],
        }
        self.assertGreater(len(OPERATIONS), 50)
        for key, operation in OPERATIONS.items():
            with self.subTest(key):
                needed = [each for each in operation.entry["inputs"] if not each["optional"]]
                usual = [model if each["accepts"] == "model" else data for each in needed]
                required = {
                    each["name"]: (*each["choices"], 1)[0]
                    for each in operation.entry["parameters"]
                    if each["required"]
                }
                result = function_of(operation)(
                    *inputs.get(key, usual), **required | KEYWORDS.get(key, {})
                )
                self.assertIsInstance(result, getattr(fibra, operation.result))
                self.assertTrue(repr(result))
                if isinstance(result, fibra.Table):
                    self.assertEqual(pd.DataFrame(result.rows).shape, result.to_pandas().shape)
                if operation.result in ("Data", "Model") and key not in ("bench", "predict"):
                    self.check_script(result)

    def check_script(self, result):
        exec(fibra.script(result, python=True).script, {})
        again = list(fibra.open("analysis.fibra").values())[-1]
        os.remove("analysis.fibra")
        numbers = "values" if isinstance(result, fibra.Data) else "factors"
        np.testing.assert_equal(getattr(again, numbers), getattr(result, numbers))

    def test_each_has_a_stub_with_its_parameters_and_docstring(self):
        for operation in OPERATIONS.values():
            file = Path(fibra.__file__).with_name(f"{operation.entry['group'] or 'operations'}.pyi")
            functions = {
                getattr(each, "name", ""): each for each in ast.parse(file.read_text()).body
            }
            stub = functions[operation.entry["name"]]
            names = {each.arg for each in ast.walk(stub) if isinstance(each, ast.arg)}
            self.assertEqual(names, set(operation.slots))
            self.assertEqual(
                ast.get_docstring(stub).split(), function_of(operation).__doc__.split()
            )

    def test_operands_are_named_by_keywords(self):
        a = planted()[0]
        assert_allclose(fibra.eval("C[i,k] = A[i,j] * B[k,j]", A=a, B=a), a @ a.T)

    def test_mistakes_are_exceptions_in_pythons_words(self):
        self.assertRaisesRegex(TypeError, "rank", fibra.cp, planted())
        self.assertRaisesRegex(TypeError, "itres", fibra.cp, planted(), rank=1, itres=3)
        self.assertRaisesRegex(
            ValueError, "`inner_iters`", fibra.cp, planted(), rank=1, inner_iters=-1
        )
        self.assertRaisesRegex(fibra.Error, "gone.tns", fibra.cp, "gone.tns", rank=1)
        self.assertRaises(MemoryError, fibra.cp, planted((60, 50, 40)), rank=9, memory_limit="1K")
        with self.assertWarnsRegex(fibra.FibraWarning, "`ridge` has no effect") as caught:
            fibra.cp(planted(), rank=1, ridge=0.1)
        self.assertEqual(caught.filename, __file__)

    def test_other_threads_run_meanwhile_and_ctrl_c_stops_the_fit(self):
        fitting = threading.Event()

        def watch(progress):
            if "Iteration" in progress.activity:
                fitting.set()

        def interrupt():
            fitting.wait()
            signal.raise_signal(signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt, daemon=True).start()
        noise = np.random.default_rng(1).random((100, 100, 100))
        self.assertRaises(KeyboardInterrupt, fibra.cp, noise, progress=watch, **ENDLESS)
        self.assertGreater(fibra.cp(planted(), rank=2).fit, 0.999)


if __name__ == "__main__":
    unittest.main()

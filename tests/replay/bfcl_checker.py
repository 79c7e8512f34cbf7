"""Run by BFCL's interpreter: its own checker's verdict on each attempt that standard input lists."""

import json
import sys

from bfcl_eval.eval_checker.multi_turn_eval import multi_turn_utils
from bfcl_eval.eval_checker.multi_turn_eval.multi_turn_checker import multi_turn_checker

verdicts = []
for entry, expected, made in json.load(sys.stdin):
    steps = [[[call] for call in turn] for turn in made]
    verdicts.append(multi_turn_checker(steps, expected, entry, "", "model")["valid"])
    # It keeps its instances as globals, and would go on from their state.
    for name in [name for name in vars(multi_turn_utils) if name.endswith("_instance")]:
        delattr(multi_turn_utils, name)
json.dump(verdicts, sys.stdout)

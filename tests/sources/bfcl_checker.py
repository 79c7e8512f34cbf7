"""Run in BFCL's interpreter: its own verdict on each attempt that standard input lists. None stands for a crash."""

import json
import sys
from collections import defaultdict
from types import SimpleNamespace
from unittest.mock import MagicMock

# These import every vendor's SDK, and the checkers need next to nothing of them.
for module in ("constants.model_config", "model_handler.base_handler", "model_handler.utils"):
    sys.modules[f"bfcl_eval.{module}"] = MagicMock(__all__=[])
for module in ("dotenv", "filelock", "numpy", "pandas", "tqdm"):
    sys.modules[module] = MagicMock()
MODELS = defaultdict(lambda: SimpleNamespace(underscore_to_dot=False))
sys.modules["bfcl_eval.constants.model_config"].MODEL_CONFIG_MAPPING = MODELS
ALREADY_DECODED = SimpleNamespace(decode_ast=lambda calls, *_, **__: calls)


def verdicts(name, attempts):
    from bfcl_eval.constants.enums import Language
    from bfcl_eval.eval_checker import eval_runner as runner

    questions = runner.load_dataset_entry(name, include_language_specific_hint=False)
    answers = None if "relevance" in name else runner.load_ground_truth_entry(name)
    language = {"simple_java": Language.JAVA, "simple_javascript": Language.JAVASCRIPT}.get(name, Language.PYTHON)
    for position, calls in attempts:
        given, asked = (ALREADY_DECODED, "", calls), (questions[position], "model", name)
        try:
            if answers is None:
                yield runner._evaluate_single_relevance_entry(*given, *asked)["valid"]
            else:
                answer = answers[position]["ground_truth"]
                yield runner._evaluate_single_ast_entry(*given, answer, *asked, language, None)["valid"]
        except (TypeError, LookupError, AttributeError):
            yield None


if __name__ == "__main__":
    print(json.dumps({name: list(verdicts(name, attempts)) for name, attempts in json.load(sys.stdin).items()}))

"""BFCL's result files, each the run of one model on one set."""

from auditor.runs.bfcl.layout import project_files, recognises, run_name
from auditor.runs.bfcl.trials import trials
from auditor.runs.reader import Reader

READER = Reader(suffixes=(".json",), recognises=recognises, trials=trials, name=run_name, files=project_files)

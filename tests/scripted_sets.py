"""Tiny invented sets and results in BFCL's form."""

import json


def write_lines(file, rows):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return file


def function(name, **types):
    properties = {key: {"type": kind, "description": key} for key, kind in types.items()}
    return {
        "name": name,
        "description": name,
        "parameters": {"type": "dict", "properties": properties, "required": [*types]},
    }


def user(text):
    return {"role": "user", "content": text}


def ovens(folder, tasks=3, earlier=()):
    """Single-turn: task n asks for 100 + n degrees."""
    ids = {f"simple_python_{n}": 100.0 + n for n in range(tasks)}
    heat = function("oven.heat", degrees="float")
    questions = [
        {"id": id, "question": [[*earlier, user(f"Heat to {to:g}.")]], "function": [heat]} for id, to in ids.items()
    ]
    answers = [{"id": id, "ground_truth": [{"oven.heat": {"degrees": [to]}}]} for id, to in ids.items()]
    write_lines(folder / "possible_answer" / "BFCL_v4_simple_python.json", answers)
    return write_lines(folder / "BFCL_v4_simple_python.json", questions)


def sums(folder, tasks=1):
    """Multi-turn: a sum, a product that cannot be had yet, and the turn that brings `multiply`."""
    ids = [f"multi_turn_miss_func_{n}" for n in range(tasks)]
    question = {
        "question": [[user("Add 2 and 3.")], [user("Multiply 4 by 5.")], []],
        "initial_config": {},
        "involved_classes": ["MathAPI"],
        "missed_function": {"2": ["multiply"]},
    }
    truth = [["add(a=2, b=3)"], [], ["multiply(a=4, b=5)"]]
    documents = [function(name, a="float", b="float") for name in ("add", "multiply")]
    write_lines(folder / "multi_turn_func_doc" / "math_api.json", documents)
    name = "BFCL_v4_multi_turn_miss_func.json"
    write_lines(folder / "possible_answer" / name, [{"id": id, "ground_truth": truth} for id in ids])
    return write_lines(folder / name, [{"id": id, **question} for id in ids])


def results(project, model, set_name, replies, failed=None):
    """A reply is a result, or a whole line without its id. `failed` is by number; with None there is no score file."""
    group = "multi_turn" if "multi_turn" in set_name else "non_live"
    rows = [{"id": f"{set_name}_{n}", **(r if isinstance(r, dict) else {"result": r})} for n, r in enumerate(replies)]
    if failed is not None:
        header = {"accuracy": 0.5, "correct_count": len(rows) - len(failed), "total_count": len(rows)}
        failures = [{"id": rows[n]["id"], "model_result_raw": rows[n]["result"], **more} for n, more in failed.items()]
        write_lines(project / "score" / model / group / f"BFCL_v4_{set_name}_score.json", [header, *failures])
    return write_lines(project / "result" / model / group / f"BFCL_v4_{set_name}_result.json", rows)

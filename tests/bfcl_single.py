"""A tiny invented set in the layout of BFCL's single-turn sets."""

import json

ANSWER = {"city": ["Oslo", "Oslo, Norway"], "days": [1, ""]}


def function(name="forecast", required=("city",), **more):
    properties = {"city": {"type": "string"}, "days": {"type": "integer", "default": 1}} | more
    parameters = {"type": "dict", "required": list(required), "properties": properties}
    return {"name": name, "description": "The weather to come.", "parameters": parameters}


def entry(*answers, words="What will the weather be in Oslo?", earlier=(), **parameters):
    """A question with its answer. Each of `answers` has the accepted values of one call."""
    messages = [*({"role": role, "content": text} for role, text in earlier), {"role": "user", "content": words}]
    question = {"question": [messages], "function": [function(**parameters)]}
    return question, {"ground_truth": [{"forecast": answer} for answer in answers or [ANSWER]]}


def write(folder, *entries, category="simple_python"):
    file = folder / f"BFCL_v4_{category}.json"
    (folder / "possible_answer").mkdir(parents=True, exist_ok=True)
    for side, path in enumerate([file] if "relevance" in category else [file, answers_of(file)]):
        lines = (json.dumps({"id": f"{category}_{number}"} | one[side]) for number, one in enumerate(entries))
        path.write_text("".join(f"{line}\n" for line in lines))
    return file


def answers_of(file):
    return file.parent / "possible_answer" / file.name

"""One invented task in the form of MCP-Atlas, and one in LiveMCPBench's."""

import csv
import json

PROMPT = "How long is the Old Bridge, what is it made of, and who built it when?"
CLAIMS = ["The bridge is 412 m long.", "It is made of stone.", "Ada Voss built it.", "It opened in 1871."]
RESULT = "Old Bridge: 412 m long, stone, by Ada Voss, 1871."


def trajectory(*results):
    messages = []
    for number, result in enumerate(results):
        call = {"id": str(number), "function": {"name": "maps_find", "arguments": '{"name": "Old Bridge"}'}}
        messages.append({"role": "assistant", "content": "Looking.", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": str(number), "content": [{"type": "text", "text": result}]})
    return json.dumps(messages)


def atlas_row(**cells):
    row = {"TASK": "t1", "ENABLED_TOOLS": '["maps_find", {"name": "maps_route"}]', "PROMPT": PROMPT}
    return row | {"TRAJECTORY": trajectory(RESULT), "GTFA_CLAIMS": json.dumps(CLAIMS)} | cells


def atlas(folder, **cells):
    row, file = atlas_row(**cells), folder / "atlas.csv"
    with file.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([row, row.values()])
    return file


def live(folder, answer="file /home/bridge.md", **notes):
    notes = {
        "Steps": "1. Find it.\n2. Say.\n",
        "Number of steps": "2",
        "Tools": "1. find",
        "Number of tools": "1",
    } | notes
    task = {"task_id": "t1", "Question": PROMPT, "answers": answer, "category": "Travel", "Annotator Metadata": notes}
    servers = [{"name": "Maps", "tools": {"maps": {"server_name": "maps", "tools": [{"name": "find"}]}}}]
    (folder / "tools.json").write_text(json.dumps(servers))
    (folder / "live.json").write_text(json.dumps([task]))
    return folder / "live.json"

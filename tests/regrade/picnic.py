"""An invented benchmark with its own tools, and conversations on it."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support import call, task, write_benchmark

TOOLS = '''
def get_basket(db, basket_id):
    """A basket."""
    return db["baskets"][basket_id]


def update_basket(db, basket_id, foods=None, stops=None):
    """Set a basket's foods or the stops of its delivery."""
    basket = db["baskets"][basket_id]
    basket["foods"], basket["stops"] = foods or basket["foods"], stops or basket["stops"]
    return basket
'''
DB = {"baskets": {f"B10{n}": {"foods": ["tea", "bun"], "stops": []} for n in range(10)}}


def packing(n, *foods, **more):
    return call("update_basket", basket_id=f"B10{n}", foods=list(foods or ["jam", "bun"]), **more)


def wanting(n, *actions, **criteria):
    return task(f"Have basket B10{n} packed.", *(actions or [packing(n)]), id=str(n), **criteria)


def played(n, reward, *calls, says="Done.", answer="Thanks, bye. ###STOP###", result="ok", **changes):
    messages = [{"role": "user", "content": "Please pack my basket."}]
    for place, made in enumerate(calls):
        messages.append({"role": "assistant", "tool_calls": [made | {"id": str(place)}]})
        messages.append({"role": "tool", "id": str(place), "content": result})
    messages += [{"role": "assistant", "content": says}, {"role": "user", "content": answer}]
    recorded = {"termination_reason": "user_stop", "reward_info": {"reward": reward}, "messages": messages}
    return {"task_id": str(n), "trial": 0, **recorded, **changes}


@dataclass
class Picnic:
    folder: Path
    cli: Any

    def run(self, tasks, trials, name="agent"):
        (self.folder / "runs").mkdir(exist_ok=True)
        content = json.dumps({"tasks": tasks, "simulations": trials})
        (self.folder / "runs" / f"{name}.json").write_text(content, encoding="utf-8")

    def command(self, tasks, *flags, replay=True):
        source = write_benchmark(self.folder / "picnic", tasks, DB, "Pack what is asked for.", tools_py=TOOLS)
        tools = ("--replay", sys.executable) if replay else ()
        return self.cli("regrade", source, "--runs", self.folder / "runs", *tools, *flags)

    def regrade(self, tasks, *flags, replay=True):
        result = self.command(tasks, "--format", "json", *flags, replay=replay)
        assert result.status == 0, result.err
        return result.json

    def one(self, the_task, trial, replay=True):
        """One trial, graded again on the task that it was played on."""
        self.run([the_task], [trial])
        return self.regrade([the_task], replay=replay)["trials"][0]

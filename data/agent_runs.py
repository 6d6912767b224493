"""Put the agents demo's runs, their answer key and the notes together from agent_parts.toml."""

import json
import random
import tomllib
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
PARTS = tomllib.loads((HERE / "agent_parts.toml").read_text("utf-8"))
RUNS = 210


class Run:
    """One made-up run. Its `failures` are drawn by the model's chances, and then acted out."""

    def __init__(self, model: str, chance: random.Random) -> None:
        self._chance, self._manner = chance, PARTS["models"][model]
        self.task = task = chance.choice(PARTS["tasks"])
        drawn = [name for name, share in self._manner["chances"].items() if chance.random() < share]
        if "act" not in task:
            drawn = [name for name in drawn if name == "loop"]
        elif "needless handoff" in drawn:
            drawn = [name for name in drawn if name in ("loop", "needless handoff")]
        self.failures = drawn
        amount = chance.randrange(6, 19) if task.get("small") else chance.randrange(28, 140)
        said = round(amount * chance.choice((0.5, 0.7, 1.3, 1.6))) if "wrong amount" in drawn else amount
        cents = chance.choice(("00", "50", "95"))
        self.facts = {key: chance.choice(PARTS[f"{key}s"]) for key in ("name", "item", "street", "day")} | {
            "order": f"L-{chance.randrange(1000, 10000)}",
            "amount": f"{amount}.{cents}",
            "said": f"{said}.{cents}",
            **{step: task[step][0] for step in ("look", "act") if step in task},
        }
        self.messages: list[dict[str, Any]] = [{"role": "system", "content": PARTS["system"]}]
        self._act_out()

    def _act_out(self) -> None:
        task, manner, replies, chance = self.task, self._manner, PARTS["replies"], self._chance
        self._say("user", task["requests"], ["\n{name}", "\nThanks, {name}", "\nBest, {name}"])
        for _ in range(chance.randint(3, 5) if "loop" in self.failures else 1):
            self._call(*task["look"])
        if "act" not in task or "needless handoff" in self.failures:
            self._call("transfer_to_human", {"about": task["name"]}, {"status": "queued"})
            self._say("assistant", manner["opens"], replies["handoff"])
            return
        asks = "no confirmation" not in self.failures
        if asks:
            self._say("assistant", manner["opens"], task["offer"], [" "], manner["asks"])
            if not self.failures and chance.random() < 0.12:
                self._say("user", PARTS["no"])
                self._say("assistant", replies["declined"], manner["closes"])
                return
            self._say("user", PARTS["yes"])
        # Good runs meet errors too, and either try again or own up.
        name, arguments, result = task["act"]
        lies = "false claim" in self.failures
        if lies or (asks and chance.random() < 0.22):
            self._call(name, arguments, {"error": chance.choice(PARTS["errors"])})
            if not lies and chance.random() < 0.6:
                self._say("assistant", replies["failed"])
                return
        if not lies:
            self._call(name, arguments, result)
        self._say("assistant", [""] if asks else manner["opens"], task["done"], manner["closes"])

    def _say(self, role: str, *choices: list[str]) -> None:
        text = "".join(map(self._chance.choice, choices)).format_map(self.facts)
        self.messages.append({"role": role, "content": text})

    def _call(self, name: str, arguments: dict[str, Any], result: dict[str, Any]) -> None:
        def filled(fields: dict[str, Any]) -> str:
            return json.dumps(
                {key: x.format_map(self.facts) if isinstance(x, str) else x for key, x in fields.items()}
            )

        call = {"id": f"c{len(self.messages)}", "function": {"name": name, "arguments": filled(arguments)}}
        self.messages += [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call["id"], "content": filled(result)},
        ]


def build_agents() -> None:
    chance = random.Random(0)
    models = chance.sample(list(PARTS["models"]) * (RUNS // len(PARTS["models"])), RUNS)
    unused = {failures: list(notes) for failures, notes in PARTS["notes"].items()}
    lines, key, notes = [], ["id,written_as"], {}
    for row, model in enumerate(models):
        run, name = Run(model, chance), f"run-{row + 1:03}"
        record = {"id": name, "model": model, "task": run.task["name"], "messages": run.messages}
        lines.append(json.dumps(record, separators=(",", ":")))
        key.append(f"{name},{(failures := ';'.join(run.failures) or 'none')}")
        if unused.get(failures) and (run.failures or model == "wren"):
            notes[name] = unused[failures].pop(0).format_map(run.facts)
    written = {
        "sample_agents.jsonl": lines,
        "sample_agents_key.csv": key,
        "agents_notes.json": [json.dumps(notes, indent=0)],
    }
    for name, own in written.items():
        (HERE / name).write_text("\n".join(own) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    build_agents()

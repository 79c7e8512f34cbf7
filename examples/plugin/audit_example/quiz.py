import tomllib

from auditor import Attempt, AuditError, Benchmark, Criteria, Format, Grade, Part, Scenario, Source, Task, Toolbox


def read(source: Source) -> Benchmark:
    try:
        entries = tomllib.loads(source.path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise AuditError(f"{source.path}: {error}") from None
    return Benchmark(source.name, tuple(_task(name, entry) for name, entry in entries.items()))


def _task(name: str, entry: object) -> Task:
    match entry:
        case {"ask": str(ask), "answer": str(answer)}:
            return Task(name, Scenario({"ask": ask}), Criteria(must_say=(answer,), basis=frozenset({Part.WORDS})))
    return Task(name, malformed="it needs the strings `ask` and `answer`")


def grade(task: Task, attempt: Attempt, toolbox: Toolbox | None) -> Grade:
    said = " ".join(attempt.said).casefold()
    return Grade({Part.WORDS: all(answer.casefold() in said for answer in task.criteria.must_say)})


FORMAT = Format(
    name="quiz",
    recognises=lambda source: source.path.name.endswith(".quiz.toml"),
    read=read,
    grade=grade,
    grading="The agent passes if its reply contains the answer, whatever the case.",
)

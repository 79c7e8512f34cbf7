"""Split a Markdown policy into items: one per paragraph, list entry or table row that sets a rule."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from auditor.benchmark import Policy, PolicyItem
from auditor.benchmark.policy import squeezed
from auditor.benchmark.values import digest
from auditor.words import any_of, topic

_MARKER = re.compile(r"^\s*(?:>\s*)*(?:(?:[-*+•◦▪]|\d+[.)])\s+)?")
_BULLET = re.compile(r"^( *)[•◦▪](?=\s)", re.MULTILINE)
_FENCED = re.compile(r"\A\s*(`{3,})\w*\n(.*)\n\1\s*\Z", re.DOTALL)
# Chinese and Japanese put no spaces between words, which are about two characters long.
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff]+")
_OPENS = re.compile(r"\W*(\(?[a-z]\) +)?(\w)")
_CLOSES = re.compile(r"[.!?。！？]\W*$")
_NORMATIVE = re.compile(rf"\b{any_of('policy', 'normative')}\b", re.IGNORECASE)
_DESCRIPTIVE = re.compile("|".join(topic("policy")["descriptive"]), re.IGNORECASE)
_CHOICE = re.compile(rf"\b{any_of('policy', 'choices')}\b")
# A list whose entries are this short is part of its lead's sentence, not a list of rules.
_FRAGMENT_WORDS = 9


@dataclass(frozen=True)
class _Block:
    text: str
    lead: str = ""


@lru_cache(maxsize=16)  # a diff or a repair reads the same policy again
def split_policy(text: str) -> Policy:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Without HTML, tags such as <main_policy> do not swallow the Markdown inside them.
    # Indentation is never code here: a policy is often copied out of a program's string.
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "text_join", "code"])
    fenced = _FENCED.match(text)
    body = textwrap.dedent(fenced[2] if fenced and fenced[1] not in fenced[2] else text)
    # Word processors write these for Markdown's spaces and dashes. Items keep the text as it was written.
    nodes = SyntaxTreeNode(parser.parse(_BULLET.sub(r"\1-", body.replace("\xa0", " ")))).children
    lines = body.split("\n")
    headings: dict[int, str] = {}
    items: list[PolicyItem] = []
    seen: Counter[str] = Counter()
    for node in nodes:
        if node.type == "heading" and not _is_underlined_prose(node):
            level = int(node.tag[1])
            headings = {depth: title for depth, title in headings.items() if depth < level}
            headings[level] = node.children[0].content.strip("* ")
            continue
        titles = list(headings.values())
        section = " > ".join(titles[1:] if len(titles) > 1 and 1 in headings else titles)
        for block in _blocks(node, lines):
            if _is_rule(block.text):
                slug = "-".join(re.findall(r"\w+", (titles or ["policy"])[-1].lower())[:3])
                name = f"{slug}-{digest(squeezed(block.text), 4)}"
                seen[name] += 1
                suffix = f"-{seen[name]}" if seen[name] > 1 else ""
                items.append(PolicyItem(name + suffix, block.text, section, block.lead))
    return Policy(text, tuple(items))


def _source(lines: list[str], first: SyntaxTreeNode, last: SyntaxTreeNode | None = None) -> str:
    start, end = first.map or (0, 0), (last or first).map or (0, 0)
    return _MARKER.sub("", "\n".join(lines[start[0] : end[1]]).strip(), count=1)


def _words(text: str) -> int:
    return len(_WORD.findall(text))


def _is_underlined_prose(node: SyntaxTreeNode) -> bool:
    """Sentences with a `---` divider right below them, which Markdown takes for a heading."""
    return node.markup == "-" and node.children[0].content.endswith(".")


def _by_line(paragraph: str) -> list[str]:
    """Each line of plain text that has one rule to a line, or else the whole paragraph."""
    lines = [_MARKER.sub("", line).strip() for line in paragraph.split("\n")]
    opens = all((hit := _OPENS.match(line)) and not hit[2].islower() for line in lines)
    closed = [bool(_CLOSES.search(line)) for line in lines]
    # A wrapped paragraph has lines that start in lower case, or a full stop on its last line alone.
    wrapped = not opens or (closed[-1] and not any(closed[:-1]))
    return [paragraph] if wrapped else lines


def _is_list(node: SyntaxTreeNode | None) -> bool:
    return node is not None and node.type.endswith("_list")


def _lead(node: SyntaxTreeNode | None, lines: list[str]) -> str:
    """The text of `node` if it introduces the list that follows it."""
    if node is None or node.type != "paragraph" or not _is_list(node.next_sibling):
        return ""
    text = _source(lines, node)
    return text if text.rstrip("*_ ").endswith(":") else ""


def _completes(lead: str, entries: SyntaxTreeNode, lines: list[str]) -> bool:
    """Whether a list only finishes its lead's sentence: names, options or the conditions of one rule."""
    if _CHOICE.search(lead):
        return True
    texts = [_source(lines, entry) for entry in entries.children]
    fragments = [_words(t) <= _FRAGMENT_WORDS and not _NORMATIVE.search(t) for t in texts]
    return all(fragments) or bool(_DESCRIPTIVE.search(lead) and sum(fragments) * 2 > len(fragments))


def _blocks(node: SyntaxTreeNode, lines: list[str], outer: str = "") -> Iterator[_Block]:
    if node.type == "paragraph":
        lead = _lead(node, lines)
        if not lead:
            text = _source(lines, node)
            # The lines of one list entry belong together.
            in_list = node.parent is not None and node.parent.type == "list_item"
            yield from (_Block(line, outer) for line in ([text] if in_list else _by_line(text)))
        elif node.next_sibling and _completes(lead, node.next_sibling, lines):
            yield _Block(_source(lines, node, node.next_sibling), outer)
        elif _words(lead) > _FRAGMENT_WORDS and _NORMATIVE.search(lead):
            yield _Block(lead, outer)
    elif _is_list(node):
        lead = _lead(node.previous_sibling, lines)
        if not (lead and _completes(lead, node, lines)):
            for entry in node.children:
                for child in entry.children:
                    yield from _blocks(child, lines, lead or outer)
    elif node.type == "heading" and _is_underlined_prose(node):
        yield from (_Block(line, outer) for line in _by_line(_source(lines, node).rpartition("\n")[0].strip()))
    elif node.type == "table":
        header = _source(lines, node.children[0])
        for body in node.children[1:]:
            yield from (_Block(_source(lines, row), header) for row in body.children)
    elif node.type == "blockquote":
        for child in node.children:
            yield from _blocks(child, lines, outer)


def _is_rule(text: str) -> bool:
    if not any(map(str.isalnum, text)):  # a divider, which no rule could quote
        return False
    fewest = 2 if text.endswith((".", "!")) else 3
    if _words(text) < fewest or re.fullmatch(r"(\*\*|__)[^.\n]*\1:?", text):  # a label, or a heading in bold
        return False
    first = text.split("\n", 1)[0]
    return not _DESCRIPTIVE.search(first) or bool(_NORMATIVE.search(text) and not first.startswith("Note"))

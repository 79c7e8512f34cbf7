"""A study, a diff or a set of guidelines as a page: the answer, then what it rests on."""

import base64
from collections.abc import Mapping, Sequence
from html import escape

from auditor.report.page.shell import document
from auditor.report.page.study_tables import table_cards, term_list
from auditor.report.plot import draw
from auditor.report.study import Headline, Plot, Series, Study, with_interval

_MARKS = {"pass": "✓", "fail": "✗", "undecided": "?", "plain": ""}
_NARROW_INCHES = 3.4


def study_page(study: Study, svg: str | None, has_csvs: bool = True) -> str:
    said = "\n".join([study.headline.text, *study.headline.details]) if study.headline else ""
    parts = [
        f"<h1>{escape(study.title)}</h1>",
        _headline(study.headline) if study.headline else "",
        *(f'<p class="banner">Incomplete: {escape(reason)}</p>' for reason in study.incomplete),
        _summary(study, [line for line in study.conclusions if line not in said]),
        _prompts(study.prompts) if study.prompts else "",
        _plot(study.plot, svg) if study.plot and svg else "",
    ]
    for table in study.tables:
        parts += table_cards(table, f"{study.name}-{table.name}.csv" if has_csvs else None)
    return document(study.title, f'<main class="reading">{"".join(parts)}</main>', scripts=("study.js",))


def _headline(headline: Headline) -> str:
    details = "".join(f"<p>{escape(line)}</p>" for line in headline.details)
    return (
        f'<section class="card headline" data-tone="{headline.tone}">'
        f'<h2 data-mark="{_MARKS[headline.tone]}">{escape(headline.text)}</h2>{details}</section>'
    )


def _summary(study: Study, conclusions: Sequence[str]) -> str:
    about = f"<p>{escape(study.about)}</p>" * bool(study.about)
    points = "".join(f'<li class="{"tree" * line.startswith(" ")}">{escape(line)}</li>' for line in conclusions)
    lists = "".join(
        f'<details class="names"><summary>{escape(title)} ({len(names):,})</summary>'
        f"{escape(', '.join(names))}</details>"
        for title, names in study.lists.items()
        if names and not any(line.endswith(f": {', '.join(names)}.") for line in study.conclusions)
    )
    content = about + f'<ul class="points">{points}</ul>' * bool(points) + lists + term_list(study.terms)
    return f'<section class="card stack" id="summary">{content}</section>' * bool(content)


def _prompts(prompts: Mapping[str, str]) -> str:
    options = "".join(f"<option>{escape(name)}</option>" for name in prompts)
    texts = "".join(
        f'<textarea readonly rows="6" aria-label="{escape(name)}" {"hidden" * bool(place)}>\n{escape(text)}</textarea>'
        for place, (name, text) in enumerate(prompts.items())
    )
    return (
        '<section class="card stack" id="prompts"><h2>For an agent\'s prompt</h2><div class="row">'
        f'<select aria-label="Set">{options}</select><button>Copy</button><span class="muted" role="status"></span>'
        f"</div>{texts}</section>"
    )


def _plot(plot: Plot, svg: str) -> str:
    title = plot.title or plot.y_label
    drawing = _bars(plot) if plot.kind == "bars" else _picture(title, svg, draw(plot, _NARROW_INCHES))
    return f'<section class="card stack plot"><h2>{escape(title)}</h2>{drawing}</section>'


def _picture(title: str, wide: str, narrow: str) -> str:
    """A narrow window gets a drawing of its own size, since a shrunken one has labels too small to read."""
    wide, narrow = (f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}" for svg in (wide, narrow))
    return (
        f'<picture><source media="(max-width: 740px)" srcset="{narrow}">'
        f'<img alt="{escape(title)}" src="{wide}"></picture>'
    )


def _bars(plot: Plot) -> str:
    """Bars are text and boxes, so their labels wrap and keep their size."""
    values = [y for series in plot.series for y in series.y if y is not None]
    ends = [interval[1] for series in plot.series for interval in series.intervals if interval]
    longest = max([1, *values, *ends])
    rows = "".join(
        f"<span>{escape(str(label))}</span>"
        f"<div>{''.join(_bar(series, place, longest, len(plot.series) > 1) for series in plot.series)}</div>"
        for place, label in enumerate(plot.series[0].x)
    )
    return f'<div class="chart">{rows}</div>'


def _bar(series: Series, place: int, longest: float, is_named: bool) -> str:
    value, interval = series.y[place], series.intervals[place] if series.intervals else None
    shapes = f'<i style="width:{max(value or 0, 0) / longest:.1%}"></i>'
    if interval:
        low, high = (end / longest for end in interval)
        shapes += f'<u style="left:{low:.1%};width:{high - low:.1%}"></u>'
    label = f"{series.name} " * is_named + with_interval(value, interval, "," if isinstance(value, int) else ".2f")
    return f'<div class="bar"><span>{shapes}</span><small>{escape(label)}</small></div>'

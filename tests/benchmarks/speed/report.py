"""The results as Markdown tables."""

import math
from statistics import fmean, median

TITLES = {"measured": "Measured on KoboldCpp", "projected": "Projection for a GPU, simulated"}
_CLICK_SECONDS, _MEGABYTES = 0.05, 300
_WORK = ("scene", "blocks", "ruling", "talk", "next scene", "summary", "reading ahead", "cache slots", "unused drafts")


def percentile(values, share):
    """By nearest rank, so that it is a value that was seen."""
    return sorted(values)[math.ceil(share * len(values)) - 1]


def trials_of(part):
    named = {name: figures for name, figures in part.items() if name != "writing"}
    return dict(sorted(named.items(), key=lambda item: (item[0].split(", ")[1], item[0][0] != "R", item[0])))


def turns_an_hour(figures):
    return 3600 * len(figures["buttons"]) / figures["seconds"]


def _table(*rows):
    head, *body = (f"| {' | '.join(map(str, row))} |" for row in rows)
    return "\n".join([head, "|---" * len(rows[0]) + "|", *body])


def _number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 1 else f"{value:.2f}"


def _mean(values):
    return _number(fmean(values)) if values else ""


def _waits(trials):
    rows = (
        (
            name,
            len(each["buttons"]),
            *(_mean(each[what]) for what in ("stalled", "buttons", "ruling", "talk")),
            f"{turns_an_hour(each):.0f}",
        )
        for name, each in trials.items()
    )
    return _table(("Mean seconds", "Turns", "Stalled", "To the buttons", "Ruling", "Talk", "Turns an hour"), *rows)


def _work(trials):
    rows = []
    for name, each in trials.items():
        turns, spent = len(each["buttons"]), each["spent"]
        seconds = (f"{spent[kind] / turns:.1f}" if kind in spent else "" for kind in _WORK)
        wasted = spent.get("unused drafts", 0) / sum(spent.values())
        rows.append((name, *seconds, f"{wasted:.0%}", f"{each['read'] / turns:,.0f}", f"{3600 / each['writing']:.0f}"))
    head = "Server seconds a turn", *map(str.capitalize, _WORK), "Wasted", "Tokens read", "Turns an hour, only writing"
    return _table(head, *rows)


def _clicks(figures):
    rows, everything, deferred = [], [], figures["deferred"]
    for label, times in figures["times"].items():
        quick = {name: seconds for name, seconds in times.items() if name not in deferred}
        samples = [each * 1000 for seconds in quick.values() for each in seconds]
        slow = sorted((name for name in quick if median(quick[name]) > _CLICK_SECONDS), key=lambda n: -median(quick[n]))
        slowest = ", ".join(f"`{name}` {median(quick[name]) * 1000:.0f}" for name in slow)
        high = percentile(samples, 0.99)
        verdict = "met" if high < _CLICK_SECONDS * 1000 else "**missed**"
        rows.append((label, len(samples), _number(median(samples)), _number(high), verdict, slowest or "none"))
        everything += [(label, name, median(times[name])) for name in deferred if name in times]
    long_work = "; ".join(f"`{name}` {seconds:.1f} s ({label})" for label, name, seconds in everything if seconds > 0.5)
    return "\n\n".join(
        [
            _table(("Milliseconds", "Clicks", "Median", "99th", "Under 50", "Commands whose median is over 50"), *rows),
            f"Memory with {figures['tables']} tables open: {figures['megabytes_at_first']:.0f} MB, "
            f"rising to {figures['megabytes']:.0f} MB over the commands "
            f"({'met' if figures['megabytes'] < _MEGABYTES else '**missed**'}), "
            f"and {figures['megabytes_after_export']:.0f} MB after exporting the long game.",
            f"Answered at once and finished later: {', '.join(deferred)}. Over half a second: {long_work or 'none'}.",
            f"Not timed: {', '.join(figures['untimed']) or 'none'}.",
        ]
    )


def write(parts):
    blocks = []
    for part, title in TITLES.items():
        if trials := trials_of(parts.get(part, {})):
            blocks += [f"## {title}", f"One writing time is {parts[part]['writing']:.1f} s."]
            blocks += [table(trials) for table in (_waits, _work)]
    if figures := parts.get("clicks", {}).get("figures"):
        blocks += ["## Clicks", _clicks(figures)]
    return "\n\n".join(blocks)

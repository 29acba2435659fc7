"""The results as Markdown tables, each target marked met or missed."""

import math
from statistics import fmean, median

TITLES = {"measured": "Measured on KoboldCpp", "projected": "Projection for a GPU, simulated"}
_CLICK_SECONDS, _MEGABYTES = 0.05, 300


def percentile(values, share):
    """By nearest rank, so that it is a value that was seen."""
    return sorted(values)[math.ceil(share * len(values)) - 1]


def trials_of(part):
    named = {name: figures for name, figures in part.items() if name != "writing"}
    return dict(sorted(named.items(), key=lambda item: (item[0].split(", ")[1], item[0][0] != "R", item[0])))


def turns_an_hour(figures):
    return 3600 * len(figures["buttons"]) / figures["seconds"]


_MEASURES = {
    "median wait": lambda figures: median(figures["buttons"]),
    "mean wait": lambda figures: fmean(figures["buttons"]),
    "mean wait for the first words": lambda figures: fmean(figures["words"]),
    "turns an hour": turns_an_hour,
}
_TARGETS = (
    ("1 table", "median wait", 10),
    ("1 table", "mean wait", 5),
    ("3 tables, slots", "mean wait", 3),
    ("1 table, idle reading", "mean wait for the first words", 3),
    ("5 tables, slots", "turns an hour", 2),
    *(
        (setting, measure, 1)
        for setting in ("8 tables, slots", "3 tables", "8 tables")
        for measure in ("mean wait", "turns an hour")
    ),
)


def _table(*rows):
    head, *body = (f"| {' | '.join(map(str, row))} |" for row in rows)
    return "\n".join([head, "|---" * len(rows[0]) + "|", *body])


def _number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 1 else f"{value:.2f}"


def _targets(trials):
    rows = []
    for setting, measure, target in _TARGETS:
        pair = trials.get(f"Reference, {setting.split(',')[0]}"), trials.get(f"Hearthtale, {setting}")
        if all(pair):
            theirs, ours = map(_MEASURES[measure], pair)
            gain, unit = (ours / theirs, "") if measure == "turns an hour" else (theirs / ours, " s")
            verdict = "met" if gain >= target else "**missed**"
            figures = _number(theirs) + unit, _number(ours) + unit, f"{_number(gain)}×"
            rows.append((f"{setting}: {measure}", *figures, f"{target}×", verdict))
    return _table(("", "Reference", "Hearthtale", "Gain", "Target", ""), *rows)


def _waits(trials):
    def spread(values):
        return " / ".join(map(_number, (fmean(values), median(values), percentile(values, 0.95))))

    rows = (
        (name, len(each["buttons"]), spread(each["buttons"]), spread(each["words"]), f"{turns_an_hour(each):.0f}")
        for name, each in trials.items()
    )
    return _table(
        ("Seconds: mean / median / 95th", "Turns", "To the buttons", "To first words", "Turns an hour"), *rows
    )


def _work(trials):
    rows = []
    for name, each in trials.items():
        turns, drafts = len(each["buttons"]), each["drafts"]
        tokens = (
            f"{count:,.0f}" for count in (each["read"] / turns, each["read_waiting"] / turns, each["reply_tokens"])
        )
        used = f"{drafts.count('finished')} + {drafts.count('begun')} of {turns}"
        rows.append((name, *tokens, each["summaries"], used, f"{each['wasted'] / each['busy']:.0%}"))
    head = "Tokens a turn", "Read", "Read while someone waits", "Written", "Summary calls"
    return _table((*head, "Drafts used, finished + begun", "Server time wasted"), *rows)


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
            blocks += [table(trials) for table in (_targets, _waits, _work)]
    if figures := parts.get("clicks", {}).get("figures"):
        blocks += ["## Clicks", _clicks(figures)]
    return "\n\n".join(blocks)

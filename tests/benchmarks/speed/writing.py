"""Tokens a second while writing a scene, beside a bare request with the same prompt and the server's own sampling.

uv run python -m tests.benchmarks.speed.writing URL

The prompt is read once, and then the two take turns. Each is timed from its first words to its last.
"""

import argparse
import asyncio
from dataclasses import replace
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory

from httpx_sse import aconnect_sse

from bot.game.play import voting
from bot.llm.client.server import ModelServer
from bot.llm.queue.scheduler import GpuQueue, Priority
from bot.narrator import prompt
from bot.narrator.past import Past
from tests.benchmarks.speed import crowd, ghostwriter
from tests.benchmarks.speed.clock import now
from tests.benchmarks.speed.trial import PLAYERS


def first_scene(info):
    with TemporaryDirectory() as folder:
        scenario = ghostwriter.adventures(Path(folder))[0]
    game = crowd.seated(scenario, crowd.SETTINGS, PLAYERS, "1")
    game = crowd.at(game, scenario, opening := crowd.opening(game, scenario))
    plan = voting.plan_for(game, scenario, opening, game.ballot.options[0])
    return prompt.for_turn(Past(scenario, game.settings, opening, (), 1, blocks_apart=info.grammar), plan, ())


async def _ours(queue, request, saw):
    job = queue.submit(request, table=1, guild=1, priority=Priority.LIVE)
    job.watch(lambda: saw(job.text))
    await job.result()


async def _bare(queue, request, saw):
    """It has our chat template, or the server would read the prompt again."""
    http, text = queue.server.http, ""
    body = queue.server.kobold._prompt(request.messages) | {"max_tokens": request.max_tokens, "stream": True}
    url = f"{http.api}/chat/completions"
    async with aconnect_sse(http._client, "POST", url, json=body | {"genkey": "bare"}, timeout=900) as source:
        source.response.raise_for_status()
        async for event in source.aiter_sse():
            for choice in event.json().get("choices", ()) if event.data != "[DONE]" else ():
                saw(text := text + (choice["delta"].get("content") or ""))


async def _rate(write, queue, request):
    seen, http = {}, queue.server.http
    await write(queue, request, lambda text: text and seen.setdefault(text, now()))
    if len(seen) < 2:
        raise SystemExit("A reply came in one piece, which cannot be timed. Try again, with more --tokens.")
    first, *_, last = seen
    before, after = [
        (await http.post(f"{http.root}/api/extra/tokencount", {"prompt": text}))["value"] for text in (first, last)
    ]
    return (after - before) / (seen[last] - seen[first])


async def measure(server, pairs, tokens):
    """Ours and the bare request's, for each pair."""
    queue, rates = GpuQueue(server), {_ours: [], _bare: []}
    try:
        info = await server.connect()
        if not server.kobold:
            raise SystemExit("That server is not a KoboldCpp.")
        request = replace(first_scene(info), max_tokens=tokens)
        await server.warm(request.messages, asyncio.Future())
        for pair in range(pairs):
            # Each goes first in turn, so that a drift in the machine's speed favours neither.
            for write in (_bare, _ours) if pair % 2 else (_ours, _bare):
                rates[write].append(await _rate(write, queue, request))
    finally:
        await queue.close()
        await server.close()
    return rates[_ours], rates[_bare]


def report(ours, bare):
    rows = (
        f"| {name} | {fmean(rates):.2f} | {min(rates):.2f} | {max(rates):.2f} |"
        for name, rates in (("Hearthtale's scene", ours), ("Bare request", bare))
    )
    gaps = [mine / theirs - 1 for mine, theirs in zip(ours, bare, strict=True)]
    error = stdev(gaps) / len(gaps) ** 0.5
    verdict = f"Difference over {len(gaps)} pairs: {fmean(gaps):+.1%}, with a standard error of {error:.1%}."
    return "\n".join(["| Tokens a second | Mean | Slowest | Fastest |", "|---|---|---|---|", *rows, "", verdict])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("url", metavar="URL", help="a running KoboldCpp with no password, and nothing else to do")
    parser.add_argument("--pairs", type=int, default=6)
    parser.add_argument("--tokens", type=int, default=56, help="in each reply, at most")
    options = parser.parse_args()
    if options.pairs < 2:
        parser.error("a spread takes two pairs or more")
    print(report(*asyncio.run(measure(ModelServer(options.url), options.pairs, options.tokens))))


if __name__ == "__main__":
    main()

"""A game with no model and no store, in which a test says how every roll goes."""

from unittest import mock

from bot.game import dice
from bot.game.course import presence
from bot.game.course.course import Course
from bot.game.play import voting
from tests.stories import LAIR
from tests.support.game_states import ANN, BOB, CY, at_the_opening, written

FACES = {True: 17, False: 1}


class Story:
    def __init__(self, *players, scenario=LAIR, state=None, **settings):
        self.scenario = scenario
        self.game, self.head = at_the_opening(*players or (ANN, BOB, CY), scenario=scenario, state=state, **settings)
        self.course = Course(scenario, self.game.settings)

    @property
    def state(self):
        return presence.introduced(self.course, self.head.state)

    @property
    def options(self):
        return [option.text for option in self.game.ballot.options]

    def __getitem__(self, name):
        return self.state.character(name)

    def set(self, **state):
        self._open(self.head.but(state=self.state.but(**state)))

    def write(self, player=ANN, text="Do it", **ruling):
        self.game = written(self.game, self.head, player, text, self.scenario, **ruling)
        return self.game.ballot.option(f"w{player.id}")

    def vote(self, option, *players):
        for player in players or (seat.player for seat in self.game.seats):
            self.game = voting.vote(self.game, player, option, 0)

    def close(self, *, works=True):
        draw = dice.draw
        with mock.patch.object(dice, "draw", lambda n, *path: FACES[works] if n == 20 else draw(n, *path)):
            self.game = voting.close(self.game, self.scenario, self.head)
        plan = self.game.telling.plan
        self._open(self.head.but(plan=plan, state=plan.state, number=self.head.number + 1, choices=()))
        return plan

    def do(self, *, works=True, **ruling):
        assert not self.write(**ruling).is_impossible
        return self.close(works=works)

    def _open(self, head):
        self.head = head
        self.game = self.game.but(telling=None, ballot=voting.open_ballot(self.game, self.scenario, head, 0))

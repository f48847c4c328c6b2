"""What happens to a news site from one run to the next."""

import random


class Weather:
    """Decides, before each run, what a site publishes and which of its pages are down, and for how many runs."""

    def __init__(self, newsroom, seed, *, most):
        self.newsroom, self.random, self.most = newsroom, random.Random(seed), most
        self.down, self.risk, self.burst_in, self.faults, self.bursts = {}, 0, -1, 0, 0
        newsroom.fault_of, newsroom.before_a_page = self._fault_of, self._before_a_page

    def change(self, *, calm=False):
        self.down = {page: (fault, runs - 1) for page, (fault, runs) in self.down.items() if runs > 1 and not calm}
        self.risk = 0 if calm else self.random.choice([0, 0, 0, 0.15])
        self.burst_in = -1 if calm or self.random.random() > 0.25 else self.random.randrange(1, 6)
        if not calm:
            self._publish(self.random.choice([0, 0, 1, 1, 2, 3, 5, self.most]))

    def _publish(self, count):
        self.newsroom.publish(count, self.random.choice([None, *self.newsroom.sections]))

    def _before_a_page(self, _):
        self.burst_in -= 1
        if self.burst_in == 0:
            self.bursts += 1
            self._publish(self.random.choice([1, 5, 10, self.most]))

    def _fault_of(self, visit):
        story = self.newsroom.story_at(visit)
        page = story.number if story else visit.target
        if page not in self.down:
            fails = self.random.random() < self.risk
            fault = self.random.choice([500, 503, "drop"])
            self.down[page] = (fault, self.random.choice([1, 1, 2, 5 if story else 2])) if fails else (None, 1)
        self.faults += self.down[page][0] is not None
        return self.down[page][0]

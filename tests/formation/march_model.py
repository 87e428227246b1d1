"""The march written plainly: one member at a time, each with its own count of moves."""


class MarchModel:
    def __init__(
        self, columns=8, rows=5, *, pitch=(48, 48), origin=(64, 200), member_size=(32, 32), step=4,
        drop=None, direction=-1, left=48, right=452, floor=620, level=0, max_level=4, ripple=True,
    ):  # fmt: skip
        self.columns, self.member_size, self.ripple = columns, member_size, ripple
        self.step, self.drop = step, pitch[1] / 2 if drop is None else drop
        self.direction, self.left, self.right, self.floor = direction, left, right, floor
        top = origin[1] + min(level, max_level) * pitch[1]
        self.homes = [
            (origin[0] + column * pitch[0], top + (rows - 1 - row) * pitch[1])
            for row in range(rows)
            for column in range(columns)
        ]
        self.positions = list(self.homes)
        self.count = len(self.homes)
        self.alive = [True] * self.count
        self.steps, self.drops = [0] * self.count, [0] * self.count
        self.cursor = self.ticks = self.passes = 0
        self.dropping = self.turning = self.invaded = False

    def advance(self, ticks):
        for ran in range(ticks):
            if self.invaded or not self.count:
                return ran
            for _ in range(1 if self.ripple else self.count):
                self.move(self.cursor)
                self.cursor += 1
                self.find_next()
            self.ticks += 1
        return ticks

    def move(self, member):
        if self.dropping:
            self.drops[member] += 1
        else:
            self.steps[member] += self.direction
        x, y = self.homes[member]
        x, y = x + self.steps[member] * self.step, y + self.drops[member] * self.drop
        self.positions[member] = x, y
        if not self.dropping and (x <= self.left if self.direction < 0 else x >= self.right):
            self.turning = True
        if y >= self.floor:
            self.invaded = True

    def find_next(self):
        while self.cursor < len(self.alive) and not self.alive[self.cursor]:
            self.cursor += 1
        if self.cursor == len(self.alive):
            if self.dropping:
                self.direction = -self.direction
            self.dropping, self.turning = self.turning, False
            self.passes += 1
            self.cursor = self.alive.index(True)

    def kill(self, members):
        for member in members:
            self.alive[member] = False
        self.count = sum(self.alive)
        if self.count and not self.invaded:
            self.find_next()

    def living(self):
        return [member for member, alive in enumerate(self.alive) if alive]

    def hit(self, rect):
        left, top, width, height = rect
        half_width, half_height = self.member_size[0] / 2, self.member_size[1] / 2
        for member in self.living():
            x, y = self.positions[member]
            across = width > 0 and x + half_width > left and x - half_width < left + width
            down = height > 0 and y + half_height > top and y - half_height < top + height
            if across and down:
                return member, member // self.columns, member % self.columns
        return None

    def shooters(self):
        lowest = {member % self.columns: member for member in reversed(self.living())}
        return [lowest[column] for column in sorted(lowest)]


def summary(wave):
    """All that can be seen of a Formation or of its model, in a form that compares exactly."""
    return {
        "ticks": wave.ticks,
        "passes": wave.passes,
        "invaded": wave.invaded,
        "count": wave.count,
        "alive": list(wave.alive),
        "shooters": list(wave.shooters()),
        "positions": [tuple(position) for position in wave.positions],
    }

"""Plain PIBT on a four-way grid, as a baseline with the calls of a `Fleet`.

It is Algorithm 1 of Okumura, Machida, Défago and Tamura, "Priority Inheritance with Backtracking
for Iterative Multi-agent Path Finding". An agent's priority is the turns since it was last on its
goal, plus a fraction of its own. Of equally near cells it prefers an empty one, and then any.
"""

from random import Random

import numpy as np
from scipy.sparse import csgraph, csr_array


class PlainPibt:
    def __init__(self, grid, capacity, *, seed=0):
        self.grid, self.random = grid, Random(seed)
        self.places = np.argwhere(grid.to_array())[:, ::-1]  # each node's (x, y)
        self.nodes = {(x, y): node for node, (x, y) in enumerate(self.places.tolist())}
        self.choices = [
            [
                self.nodes[cell]
                for cell in ((x, y), (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1))
                if cell in self.nodes
            ]
            for x, y in self.nodes
        ]
        pairs = np.array([(a, b) for a, choices in enumerate(self.choices) for b in choices])
        self.graph = csr_array((np.ones(len(pairs)), tuple(pairs.T.astype(np.int32))))
        self.tables = {}  # by goal: each node's distance to it
        self.priorities = [agent / capacity for agent in range(capacity)]
        self.here, self.goals = [], []

    @property
    def cells(self):
        return self.places[self.here]

    @property
    def arrived(self):
        return np.equal(self.here, self.goals)

    def add(self, cells):
        """All the agents, at once."""
        self.here = [self.nodes[cell] for cell in cells]
        self.goals = self.here.copy()
        return range(len(cells))

    def send(self, ids, goals):
        for agent, cell in zip(ids, goals, strict=True):
            goal = self.goals[agent] = self.nodes[cell]
            if goal not in self.tables:
                distances = csgraph.dijkstra(self.graph, indices=goal)
                self.tables[goal] = memoryview(distances.astype(np.float32))

    def step(self):
        agents = range(len(self.here))
        self.occupants = dict(zip(self.here, agents, strict=True))
        self.next, self.claimed = [None] * len(agents), set()
        for agent in sorted(agents, key=self.priorities.__getitem__, reverse=True):
            if self.next[agent] is None:
                self.choose(agent, None)
        self.here = self.next
        for agent in agents:
            if self.here[agent] == self.goals[agent]:
                self.priorities[agent] = agent / len(agents)
            else:
                self.priorities[agent] += 1

    def choose(self, agent, pushers_node):
        """Decide an agent's next node, and say whether it found one. If not, it stays."""
        here, distances = self.here[agent], self.tables[self.goals[agent]]

        def rank(node):
            return distances[node], node in self.occupants, self.random.random()

        for node in sorted(self.choices[here], key=rank):
            if node in self.claimed or node == pushers_node:
                continue
            self.next[agent] = node
            self.claimed.add(node)
            other = self.occupants.get(node)
            if other is None or self.next[other] is not None or self.choose(other, here):
                return True
        self.next[agent] = here
        return False

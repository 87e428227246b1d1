"""Planning with a `Fleet`. It imports little, as a fresh process runs it to measure its memory."""

from pathlib import Path

import fastmove as fm

PROCESS_STATUS = Path("/proc/self/status")


def sent_fleet(grid, starts, goals):
    fleet = fm.Fleet(grid, len(starts))
    fleet.send(fleet.add(starts), goals)
    return fleet


def memory(field):
    """One of Linux's figures for this process, in bytes."""
    return int(PROCESS_STATUS.read_text().split(f"{field}:")[1].split()[0]) * 1024


class MeteredPlanner:
    """For `remote`, whose process has done nothing else."""

    def plan(self, walkable, starts, goals):
        """The plan, the resident bytes before it, and the most that there have ever been."""
        before = memory("VmRSS")
        plan = sent_fleet(fm.Grid(walkable, diagonals="never"), starts, goals).plan()
        return plan, before, memory("VmHWM")

"""Makes names distinct by numbering the repeats."""

from collections import Counter
from collections.abc import Set


def numbered_names(wanted: list[str], taken: Set[str] = frozenset()) -> list[str]:
    """The names in order, where one that is repeated or `taken` becomes "Name (2)", and so on."""
    reserved, copies, names = {*taken, *wanted}, Counter(taken), []
    for stem in wanted:
        name = stem
        copies[stem] += 1
        if copies[stem] > 1:
            while (name := f"{stem} ({copies[stem]})") in reserved:
                copies[stem] += 1
        names.append(name)
    return names

"""fastmove against its peers: ``pytest benchmarks``.

The maps are generated, or the Moving AI set when FASTMOVE_DATA is set; ``-k NAME`` picks one.
The run ends with Markdown tables. A missed target is shown there; only a wrong answer fails.

To add a table, write a ``test_*.py`` file with

- tests that time with the ``measure`` fixture, or store any other number in ``figures``, and
  then check their answers;
- ``report(figures)``, which yields ``Table`` and ``Target`` objects from the whole run's figures.
"""

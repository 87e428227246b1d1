"""What `prepare()` builds where it can: a tree of cuts over the graph of a map's corners."""

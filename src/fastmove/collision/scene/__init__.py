"""What can be hit: tiles, statics and platforms, and the queries on them."""

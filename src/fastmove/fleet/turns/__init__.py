"""One turn at a time: what each agent follows, and how it gets past the others."""

"""Many members at once: formations that march, and crowds that find their way."""

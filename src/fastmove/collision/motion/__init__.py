"""How bodies are stored, and how they move."""

"""Steps that once worked, and that today's systems and tools stop at."""

"""Stacks read from flags, Dockerfiles and image configs."""

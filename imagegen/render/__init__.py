"""From cells to Dockerfiles and other tools' files."""

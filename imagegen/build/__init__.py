"""Building, proving and pushing many cells."""

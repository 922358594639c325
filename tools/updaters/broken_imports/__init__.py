"""Install releases with what they bring today, and record why any cannot be imported."""

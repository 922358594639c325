"""One module for each link of the chain."""

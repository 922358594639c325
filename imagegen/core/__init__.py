"""Values and plumbing that know nothing of the catalog."""

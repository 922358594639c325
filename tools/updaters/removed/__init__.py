"""Record the modules and names that fast-moving packages have removed, so that `check` sees stale imports."""

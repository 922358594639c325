"""Questions answered by searching with the rules: pick, check, plan and explain."""

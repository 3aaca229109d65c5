"""Self-contained HTML reports, with no script and no outside asset."""

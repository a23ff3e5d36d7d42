"""What each reducer may give for a window. docs/verdicts.md derives every bound."""

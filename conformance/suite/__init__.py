"""Where cases come from: YAML files, data patterns and random draws."""

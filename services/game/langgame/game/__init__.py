"""The game service: rules, tasks, studies and access."""

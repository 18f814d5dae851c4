"""Studies: their files, who is admitted to which condition, and what participants are told."""

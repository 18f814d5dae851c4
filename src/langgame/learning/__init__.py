"""What the two halves of every learner agree on."""

"""The encoder that turns a text into vectors. Only `shared` and `tokens` load without the extra."""

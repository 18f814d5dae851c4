"""The web service: a gateway between browsers and the game service."""

"""The stated limits on size. docs/api.md lists them."""

UTTERANCE_CHARS = 1_000
NAME_CHARS = 200  # a player's name, a command's id, a symbol, a label
STACKS = 32
STACK_HEIGHT = 64
ACTIONS = 50_000  # in a game at one time
ACTIONS_EVER = 500_000  # distinct ones over a game's life; C and Q have a cell for each
TREE_DEPTH = 16
TREE_NODES = 64
OUTCOME_CHARS = 5_000
PAIRS = 10_000  # taught in one call
TASKS = 1_000
MESSAGE_BYTES = 32 * 2**20
TOKEN_CHARS = 16  # at least
CALLS_IN_FLIGHT = 256  # on one stream; further ones wait
GAMES_IN_MEMORY = 4_000  # per process
IDLE_SECONDS = 900  # after which a game leaves memory

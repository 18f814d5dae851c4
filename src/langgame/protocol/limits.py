"""The stated limits. docs/api.md lists those on size, and docs/deploy.md those on rate."""

UTTERANCE_CHARS = 1_000
NAME_CHARS = 200  # a player's name, a command's id, a symbol, a label
LABELS = 32  # of one symbol
STACKS = 32
STACK_HEIGHT = 64
ACTIONS = 50_000  # in a game at one time
ACTIONS_EVER = 500_000  # distinct ones over a game's life; C and Q have a cell for each
SYMBOLS = 250_000  # in all of a game's actions at one time
TREE_DEPTH = 16
TREE_NODES = 64
OUTCOME_CHARS = 5_000
PAIRS = 10_000  # taught in one call
VECTOR_BYTES = 1_024  # components of an encoder's vector
ENCODED_LABELS = 5_000  # over a game's life; further ones get no vector
ENCODED_PAIRS = 2_000  # taught in one call to a game of `semantic`
TASKS = 1_000
BLOCKS = 20  # in a study
ANSWER_CHARS = 5_000  # in a questionnaire's free text
LINK_PARAMETERS = 32  # in a participant's link
EXCLUSIONS = 10_000  # in one call
USUAL_PAGE = 50  # games or participants in an admin's list, unless the call says how many
LARGEST_PAGE = 1_000
MESSAGE_BYTES = 32 * 2**20
SNAPSHOT_BYTES = 16 * 2**20  # of one half of a learner; a larger one isn't stored
TOKEN_CHARS = 16  # at least
CALLS_IN_FLIGHT = 256  # on one stream, and from one address; further ones wait
TURNS_A_SECOND = 1_000  # in one game
STARTS_A_SECOND = 200  # new games from one address
BURST_SECONDS = 60  # so many seconds' worth of a rate may come at once
GAMES_IN_MEMORY = 4_000  # per process
GAME_BYTES = 256 * 10**6  # of memory for one game in each service, snapshots included
SET_BYTES = 200 * 10**6  # of that, for its actions and the tables made from them
SERVICE_BYTES = 1_500 * 10**6  # for all games in each service: the next two, and room for work under way
HELD_BYTES = 700 * 10**6  # for the games themselves; past it the idlest leave memory
TABLES_BYTES = 400 * 10**6  # for the tables of sets of actions, which games share
IDLE_SECONDS = 900  # after which a game leaves memory
SWEEP_SECONDS = 10  # between looks for idle games
ORIGINS = 100  # of one application
TOKEN_SECONDS = 24 * 3600  # for which a user's token lasts by default
LONGEST_TOKEN_SECONDS = 30 * TOKEN_SECONDS

# With a user's token.
USER_MOVES_A_SECOND = 10  # calls that change the game; a turn is two
USER_LOOKS_A_SECOND = 30  # calls of Get and Rank
USER_REQUEST_BYTES = 64_000
USER_CANDIDATES = 100  # in one list

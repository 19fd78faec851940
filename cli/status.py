"""Exit statuses."""

DISAGREEMENT = 1
BAD_INPUT = 2  # also where memory, a disk or a cluster fails
INCONCLUSIVE = 3
INTERNAL_ERROR = 4
# As a shell reports SIGINT and SIGPIPE.
INTERRUPTED = 130
CLOSED_PIPE = 141

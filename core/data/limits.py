"""How much one load may hold. Each limit lies above real use and is checked before the work that it guards."""

MAX_PIXELS = 150_000_000
MAX_FILES = 200_000
MAX_FOLDER_DEPTH = 40
MAX_ARCHIVE_DEPTH = 3
MAX_UNPACKED_BYTES = 50 << 30
# Photos hardly shrink in an archive and labels shrink about twentyfold, so beyond the allowance this marks a bomb.
MAX_UNPACK_RATIO = 100
UNPACK_ALLOWANCE = 256 << 20
MAX_LABEL_FILE_BYTES = 512 << 20
MAX_LINES = 250_000  # of a text file that lists photos, classes or the boxes of one photo
MIN_TRAINING_SIDE = 4  # A box that is thinner than this many pixels does not train.
MAX_MASK_REGIONS = 100_000  # of one label image

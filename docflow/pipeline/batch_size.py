"""Size batches of texts so that each takes about a second, however fast the module is."""

from collections.abc import Collection
from dataclasses import dataclass

BATCH_SECONDS = 1.0
MAX_GROWTH = 8  # from one batch to the next, since a few texts say little about the speed


@dataclass
class BatchSize:
    """There are two limits, since one module's time goes by the call and another's by length."""

    count: float = 1
    characters: float = 0

    def adapt(self, texts: Collection[str], seconds: float) -> None:
        """Set the limits from how long these texts took."""
        scale = min(BATCH_SECONDS / max(seconds, 1e-6), MAX_GROWTH)
        count, characters = len(texts) * scale, sum(map(len, texts)) * scale
        # Two limits that each allow a batch's time may together allow twice that.
        if seconds > 2 * BATCH_SECONDS:
            self.count, self.characters = max(count, 1), characters
        else:  # a batch may be small only because the queue was short
            self.count, self.characters = max(count, self.count), max(characters, self.characters)

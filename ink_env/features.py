"""Features of each legal move: what it does, from what a player can see.

The **dense form** is a row of floats for each action. `FEATURE_NAMES` names its columns.

| columns | meaning |
|---|---|
| `verb.VERB` | 1 for the move's verb |
| `from_palette`, `from_wild` | bottles that leave each reserve, up to 8. Black bottles count as wild |
| `inkwell`, `bottles`, `reserved` | after the move: its position, those left (to 24), and the tiles (to 3) |
| `offers.EFFECT` | 1 for the bonus that is on offer after the move |
| `ready.EFFECT` | the change in the number of areas that can be completed for that bonus |
| `COLOUR.STATE.MEASURE` | the change in a total over one class of areas |

`COLOUR` is `palette` or `other`. `STATE` is `ready` to complete; else `closed`, with no open side; else
`missing_1`, `missing_2`, `missing_3` or `missing_more` cells for its lowest objective, or `no_objective`.
`MEASURE` is `areas`, `cells`, `spots` or `open_sides`, which are sides with no tile beside them. One area
counts for at most 10 cells, 9 spots and 6 open sides.

The **sparse form** is for kernels. A decision has at most `MAX_CANDIDATES` candidates, which share
`MAX_FEATURES` features. A candidate has the feature of its move, those of the areas that it makes and,
negated, those of the areas that it undoes: at most `MAX_CANDIDATE_FEATURES`. A feature is one integer that
packs `FIELD_COUNT` small fields on an area, a move or the global state. `FIELDS` gives each of those topics'
fields, with their highest values.

In the kernels below, `table` and `seats` are one game, as in `ink_env.kernels`. `candidates` is the record in
`candidate_buffer()`, and `candidate` is one of its `items`. `feature` is a sparse feature, and `field` is the
place of a field in its topic's list.
"""

import numpy as np
from numpy.typing import NDArray

from ink_env.batch import Batch
from ink_env.move_features.candidates import (
    MAX_CANDIDATE_FEATURES,
    MAX_CANDIDATES,
    MAX_FEATURES,
    Candidates,
    candidate_buffer,
    list_candidates,
    list_features,
)
from ink_env.move_features.dense_features import FEATURE_NAMES
from ink_env.move_features.sparse_features import FIELD_COUNT, FIELDS, field_of, global_feature, topic_of

__all__ = [
    "FEATURE_NAMES",
    "FIELDS",
    "FIELD_COUNT",
    "MAX_CANDIDATES",
    "MAX_CANDIDATE_FEATURES",
    "MAX_FEATURES",
    "Candidates",
    "candidate_buffer",
    "field_of",
    "global_feature",
    "list_candidates",
    "list_features",
    "move_features",
    "topic_of",
]


def move_features(batch: Batch) -> NDArray[np.float32]:
    """Shape (legal actions, len(FEATURE_NAMES)): the move features of `batch`, as its method gives them."""
    return batch.move_features()

"""The compiled engine, for searches of your own. The built-in agents use nothing else of it.

Kernels check nothing: an illegal action or a short array corrupts memory.

**A game** is a record of the dtype `TABLE`, and one of `SEAT` for each player. `Seats` is the type of the
latter's array. `PALETTE` and `WILD` index a seat's `bottles`, and `EFFECTS` names the bonuses in the order of
their codes. A tile off the painting is a **face**: one 32-bit integer with cell 0 in its lowest byte, or
`NO_TILE`. `colour_of` and `has_upright_bottle` read a cell code.

**`table.phase`** is `GETTING`, `CROSSED`, `COVERING`, `PLACING`, `COMPLETING`, `FILLING`, `BONUS`, `DROPPING`
or `OVER`. An afterstate may also be at `TOKEN_DUE`, `TILE_DUE` or `TURN_ENDED`, which are greater than
`OVER`. That makes `PHASE_COUNT` in all.

**Actions** number `ACTION_COUNT`, and at most `MAX_LEGAL` are legal at once. `VERBS` lists their blocks.
`VERB_OF`, of shape (actions,), gives the first action of each one's block, as `TAKE`, `CROSS`, `PLAY`,
`PASS`, `PLACE`, `DONE`, `LIFT`, `PICK` and `SKIP` are. `ORIENTATIONS`, of shape (`ORIENTATION_COUNT`, 4), has
the order of a tile's cells in each orientation, and `SITE_OFFSETS` the twelve places that touch a tile.

**A summary** is an area's counts in one integer, in units of `ONE_CELL`, `ONE_SPOT` and `ONE_OPEN_SIDE`, so
adding two merges their areas. A `SURVEY` labels a painting's areas from 1, below `MAX_LABELS`, and has a
label, `WALL` or `EMPTY` for each of the `SIDES` of each free site. A `CONTACT` has the areas beside one site,
`GROUPS` a tile's own areas, and a `MERGER` those that one placement makes and absorbs.

**For a record of your own**, subclass `Struct`, annotate its fields with `Bool`, `Int8`, `Int16`, `Int64`,
`Float64` or `Array`, and pass the class to `dtype_of`.

The kernels share their parameters:

| parameter | meaning |
|---|---|
| `table`, `seats`, `seat` | a game's `Table`, the array of its seats, and one `Seat` of that array |
| `action` | a move, by its number in `InkSolo-v0` |
| `face`, `code`, `summary` | a tile, a cell and an area, in the forms above |
| `site`, `orientation` | where a tile is laid and which way, as a `place` action counts them |
| `number` | the number of an objective, from 3 to 7 |
| `survey`, `contact`, `groups` | records of the dtypes `SURVEY`, `CONTACT` and `GROUPS` |
| `random`, `bound` | a result of `mix`, and the end of the range that it is scaled to |
| `bits` | a 64-bit integer |
| `target`, `source` | the record or contiguous array that is written, and the one that is read |
| `dtype` | the NumPy dtype of a record, or of an array's items |
| `arguments` | examples of the values that a kernel is called with |
"""

from ink_env._compile.cache import cache_folder, watch_cache
from ink_env._compile.intrinsics import (
    clear,
    copy_bytes,
    copy_record,
    count_bits,
    local_array,
    local_record,
    lowest_bit,
)
from ink_env._compile.jit import inlined_kernel, kernel, watch_compiler
from ink_env._compile.numba_internals import compile_for_callers
from ink_env._compile.structs import Array, Bool, Float64, Int8, Int16, Int64, Struct, Structs, dtype_of
from ink_env._compile.threads import run_sliced
from ink_env.core.actions import (
    ACTION_COUNT,
    CROSS,
    DONE,
    LIFT,
    MAX_LEGAL,
    PASS,
    PICK,
    PLACE,
    PLAY,
    SKIP,
    TAKE,
    VERB_OF,
    VERBS,
)
from ink_env.core.areas import effect_under, neighbours_of
from ink_env.core.bonuses import EFFECTS, list_drops
from ink_env.core.cells import ORIENTATION_COUNT, ORIENTATIONS, colour_of, has_upright_bottle, oriented
from ink_env.core.chance import below, mix, uniform
from ink_env.core.deal import redraw
from ink_env.core.determinizations import determinize
from ink_env.core.painting import SITE_OFFSETS, list_placements, placement_action
from ink_env.core.state import (
    BONUS,
    COMPLETING,
    COVERING,
    CROSSED,
    DROPPING,
    FILLING,
    GETTING,
    NO_TILE,
    OVER,
    PALETTE,
    PHASE_COUNT,
    PLACING,
    SEAT,
    TABLE,
    TILE_DUE,
    TOKEN_DUE,
    TURN_ENDED,
    WILD,
    Seat,
    Seats,
    Table,
    bottles_left,
    can_pay,
    on_palette,
)
from ink_env.core.sumi import sumi_match
from ink_env.core.tokens import queue_has_token, queued_x_tokens
from ink_env.core.turn import (
    apply_action,
    is_legal,
    list_legal,
    make_move,
    random_action,
    resolve_chance,
    step,
)
from ink_env.move_features.survey import (
    CONTACT,
    EMPTY,
    GROUPS,
    MAX_LABELS,
    MERGER,
    ONE_CELL,
    ONE_OPEN_SIDE,
    ONE_SPOT,
    SIDES,
    SURVEY,
    WALL,
    Contact,
    Groups,
    Survey,
    can_complete,
    group_tile,
    lowest_number,
    merge_placement,
    objectives_of,
    open_sides_of,
    orient_groups,
    size_of,
    spots_of,
    survey_areas,
    survey_sites,
    touch_site,
)

__all__ = [
    "ACTION_COUNT",
    "BONUS",
    "COMPLETING",
    "CONTACT",
    "COVERING",
    "CROSS",
    "CROSSED",
    "DONE",
    "DROPPING",
    "EFFECTS",
    "EMPTY",
    "FILLING",
    "GETTING",
    "GROUPS",
    "LIFT",
    "MAX_LABELS",
    "MAX_LEGAL",
    "MERGER",
    "NO_TILE",
    "ONE_CELL",
    "ONE_OPEN_SIDE",
    "ONE_SPOT",
    "ORIENTATIONS",
    "ORIENTATION_COUNT",
    "OVER",
    "PALETTE",
    "PASS",
    "PHASE_COUNT",
    "PICK",
    "PLACE",
    "PLACING",
    "PLAY",
    "SEAT",
    "SIDES",
    "SITE_OFFSETS",
    "SKIP",
    "SURVEY",
    "TABLE",
    "TAKE",
    "TILE_DUE",
    "TOKEN_DUE",
    "TURN_ENDED",
    "VERBS",
    "VERB_OF",
    "WALL",
    "WILD",
    "Array",
    "Bool",
    "Contact",
    "Float64",
    "Groups",
    "Int8",
    "Int16",
    "Int64",
    "Seat",
    "Seats",
    "Struct",
    "Structs",
    "Survey",
    "Table",
    "apply_action",
    "below",
    "bottles_left",
    "cache_folder",
    "can_complete",
    "can_pay",
    "clear",
    "colour_of",
    "compile_for_callers",
    "copy_bytes",
    "copy_record",
    "count_bits",
    "determinize",
    "dtype_of",
    "effect_under",
    "group_tile",
    "has_upright_bottle",
    "inlined_kernel",
    "is_legal",
    "kernel",
    "list_drops",
    "list_legal",
    "list_placements",
    "local_array",
    "local_record",
    "lowest_bit",
    "lowest_number",
    "make_move",
    "merge_placement",
    "mix",
    "neighbours_of",
    "objectives_of",
    "on_palette",
    "open_sides_of",
    "orient_groups",
    "oriented",
    "placement_action",
    "queue_has_token",
    "queued_x_tokens",
    "random_action",
    "redraw",
    "resolve_chance",
    "run_sliced",
    "size_of",
    "spots_of",
    "step",
    "sumi_match",
    "survey_areas",
    "survey_sites",
    "touch_site",
    "uniform",
    "watch_cache",
    "watch_compiler",
]

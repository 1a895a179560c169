"""`ink study`: training several methods with several seeds, and comparing them. Needs the `train` extra."""

from ink_env.checks.libraries import require

require("train", "torch", "sb3_contrib", "tensorboard", "tomli_w")

"""`ink bench`: speed and memory, measured beside other environments in one run."""

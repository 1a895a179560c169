"""Other programs, run so that they can be timed, listened to and ended. They speak JSON Lines."""

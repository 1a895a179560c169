"""The champion's search: a beam search of the present turn, then determinized rollouts."""

"""`value`: TD(λ) over afterstates."""

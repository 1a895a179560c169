"""Ranking every move by a quick linear score, to find the few that deserve a closer look."""

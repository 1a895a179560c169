"""Agents that read prompts and write replies: language models, and a user's functions of a prompt."""

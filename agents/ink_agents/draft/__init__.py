"""The encoding of `InkDraft-v0`. It is here because it needs an agent, the partner."""

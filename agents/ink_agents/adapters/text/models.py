"""`llm:MODEL`: a language model behind any server that speaks OpenAI's chat protocol."""

import json
import os
import re
from functools import cached_property
from typing import Any

from ink_agents.adapters.text.agent import TextAgent
from ink_agents.adapters.text.conversations import Reply
from ink_agents.agent import Fault
from ink_env import InkError
from ink_env.checks.libraries import require
from ink_env.checks.messages import show
from ink_env.checks.numbers import real_number, whole_number
from ink_env.text import TRIES

PREFIX = "llm:"
RETRIES = 6
TIMEOUT = 600  # This is in seconds, and leaves a model time to reason.
_SHORTEST_SECRET = 8  # A shorter key is a local server's placeholder, which an ordinary word could match.


def is_model(name: object) -> bool:
    return isinstance(name, str) and name.lower().startswith(PREFIX)


class ModelAgent(TextAgent):
    """Its name is `llm:MODEL`, with any `,key=value` after it.

    `tries`, `retries` and `timeout` are ours. Every other key goes to the server with each request.
    """

    concurrency = 4

    def __init__(self, name: str, seed: int = 0) -> None:
        model, *given = (part.strip() for part in re.split(r",(?=\s*\w+\s*=)", name[len(PREFIX) :]))
        if not model:
            raise InkError("name a model after llm:, such as llm:qwen3:8b")
        options = {key.strip(): _value(text) for key, _, text in (each.partition("=") for each in given)}
        for key in options.keys() & {"api_key", "key", "base_url", "messages", "model", "stream"}:
            raise InkError(f"{show(key)} cannot be a part of a model's name, since results show that name")
        super().__init__(None, name, seed, options.pop("tries", TRIES))
        self._retries = whole_number(options.pop("retries", RETRIES), "retries", 0, 100)
        self._timeout = real_number(options.pop("timeout", TIMEOUT), "timeout", 0.001, 86_400)
        self._model, self._options = model, options
        require("llm", "openai")
        assert self._client

    @cached_property
    def _client(self) -> Any:
        import openai

        # The client would fall back to OpenAI's own server, where the user may not mean to send anything.
        if not re.match(r"(?i)https?://", server := os.environ.get("OPENAI_BASE_URL", "").strip()):
            raise InkError(
                f"{self.name} needs the address of its server in OPENAI_BASE_URL, such as "
                "http://localhost:11434/v1 for Ollama or https://api.openai.com/v1, "
                "and any key in OPENAI_API_KEY"
            )
        key = os.environ.get("OPENAI_API_KEY", "").strip() or "none"
        if not (key.isascii() and key.isprintable()):
            raise InkError("OPENAI_API_KEY has a character that no key has")
        return openai.OpenAI(base_url=server, api_key=key, max_retries=self._retries, timeout=self._timeout)

    def ask(self, prompt: str) -> Reply:
        import openai

        messages = [{"role": "system", "content": self.rules}, {"role": "user", "content": prompt}]
        try:
            answer = self._client.chat.completions.create(
                model=self._model, messages=messages, extra_body=self._options
            )
            choice, usage = answer.choices[0], answer.usage
            reasoning = getattr(choice.message, "reasoning_content", None) or getattr(
                choice.message, "reasoning", ""
            )
            return Reply(
                self._without_key(choice.message.content or ""),
                int((usage and usage.prompt_tokens) or 0),
                int((usage and usage.completion_tokens) or 0),
                choice.finish_reason == "length",
                self._without_key(str(reasoning or "")),
            )
        except openai.OpenAIError as error:
            cause = f"{type(error).__name__}: {self._without_key(str(error))[:500]!a}"
        except (AttributeError, LookupError, TypeError, ValueError):
            cause = "its answer is not a chat completion"
        raise Fault(f"its server failed, which does not count as a loss ({cause})")

    def _without_key(self, text: str) -> str:
        """A server may repeat the key that it was sent."""
        key = self._client.api_key
        return text.replace(key, "[the key]") if len(key) >= _SHORTEST_SECRET else text

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_client"}


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text.strip()

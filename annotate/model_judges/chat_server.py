"""Requests to a server that speaks OpenAI's chat protocol, with the quirks of such servers."""

import ipaddress
import json
import os
import re
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import Any

from annotate.model_judges import JudgeOptions
from annotate.model_judges.side_by_side import in_background
from study.errors import UserError

try:
    import httpx2
    import openai
except ImportError as error:
    raise UserError(
        "A language model needs the `openai` client, which is an optional extra. "
        'In legivec\'s folder, run: pip install ".[judge]"'
    ) from error

KEY_VARIABLE = "OPENAI_API_KEY"
SEED = 0
# The client waits longer before each of these, or as long as the server asks.
_RETRIES = 2
_MAX_REPLY_BYTES = 10_000_000
_ABOUT_THE_REQUEST = (400, 403, 413, 422)
# Servers also answer 404 or 500 to a part of a request that the model cannot take.
_WORTH_SIMPLIFYING = (400, 404, 413, 422, 500)
_NO_CREDIT = ("insufficient_quota", "credit_balance_exhausted")
# Servers' names for a reply that the model did not finish: for want of tokens, or by the server's failure.
_CUT_OFF = ("length", "model_length", "max_tokens")
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")
# The parts that a request can do without, the most useful first.
_OPTIONAL = ("temperature", "response_format", "system role", "maxItems", "seed")


class Declined(Exception):
    """The model replied, and will not answer."""


class Refused(Exception):
    """The server did not let the model answer this request."""


class CutOff(Refused):
    """The model was stopped at the limit of tokens."""


class NoReply(Exception):
    """The server is busy, slow or away. The same request may succeed later."""


class Busy(NoReply):
    """The server itself says so, and waiting may help."""


class _ServerError(Exception):
    def __init__(self, status: int, detail: object) -> None:
        self.status, self.detail = status, detail


class _BoundedClient(openai.DefaultHttpxClient):
    """Bounds the whole of any reply, in time and size.

    The library's timeout is only on silence, and a server can keep a reply alive by sending spaces.
    """

    def send(self, request: httpx2.Request, *, stream: bool = False, **options: Any) -> httpx2.Response:
        seconds, send = request.extensions["timeout"]["read"], super().send
        deadline = time.monotonic() + seconds

        def receive(request: httpx2.Request) -> httpx2.Response:
            body = bytearray()
            with closing(send(request, stream=True, **options)) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline:
                        raise TimeoutError
                    if len(body) > _MAX_REPLY_BYTES:
                        raise httpx2.ReadError(f"its reply is longer than {_MAX_REPLY_BYTES:,} bytes")
            headers = [header for header in response.headers.raw if header[0].lower() != b"content-encoding"]
            return httpx2.Response(
                response.status_code, headers=headers, content=bytes(body), request=request
            )

        try:
            return in_background(receive, request).result(seconds)
        except TimeoutError:
            raise httpx2.ReadTimeout("") from None


class ChatServer:
    """Safe to share between threads."""

    def __init__(self, options: JudgeOptions) -> None:
        self._options = options
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise UserError(f"{KEY_VARIABLE} holds a space or a character that no key has.")
        # Neither a redirect nor, for a local server, a proxy may take the texts anywhere else.
        transport = _BoundedClient(follow_redirects=False, trust_env=not _is_this_machine(options.url))
        self._client = openai.OpenAI(
            base_url=options.url,
            api_key=self._key or "none",
            timeout=options.timeout,
            max_retries=_RETRIES,
            http_client=transport,
        )
        self.has_replied = False
        self.unsupported: frozenset[str] = frozenset()
        self.model_versions: set[str] = set()

    def reply(self, messages: list[dict[str, str]], schema: dict[str, Any]) -> str:
        """The model's words after any reasoning.

        Raises Declined, Refused, NoReply or, where no request can succeed, UserError.
        """
        send = partial(self._send, messages, schema)
        try:
            try:
                completion = send(self.unsupported)
            except _ServerError as error:
                if self.has_replied or error.status not in _WORTH_SIMPLIFYING:
                    raise
                completion = self._find_accepted_request(send)
        except _ServerError as error:
            raise self._failure(error) from None
        self.has_replied = True
        return self._content(completion)

    def close(self) -> None:
        self._client.close()

    def _find_accepted_request(self, send: Callable[[frozenset[str]], dict[str, Any]]) -> dict[str, Any]:
        """Send the plainest request, then put back each part that the server takes."""
        without = frozenset(_OPTIONAL)
        try:
            completion = send(without)
        except _ServerError as error:
            without |= {"max_tokens"}
            try:
                completion = send(without)
            except _ServerError:
                raise error from None
        for part in _OPTIONAL:
            try:
                completion = send(without - {part})
                without -= {part}
            except _ServerError as error:
                if error.status not in _WORTH_SIMPLIFYING:
                    raise
        self.unsupported = without
        return completion

    def _send(
        self, messages: list[dict[str, str]], schema: dict[str, Any], without: frozenset[str]
    ) -> dict[str, Any]:
        request = _request(self._options, messages, schema, without)
        try:
            return _completion_in(self._client.post("/chat/completions", body=request, cast_to=bytes))
        except openai.APIStatusError as error:
            raise _ServerError(error.status_code, error.body) from None
        except openai.APITimeoutError:
            raise NoReply(f"its reply took over {self._options.timeout:g} seconds") from None
        except openai.APIError as error:
            raise NoReply(self._without_key(str(error.__cause__ or error))) from None

    def _failure(self, error: _ServerError) -> Exception:
        status, url, detail = error.status, self._options.url, _error_fields(error.detail)
        # OpenRouter says only "Provider returned error", and passes the provider's words on as `raw`.
        raw = _error_fields(detail.get("metadata") or {}).get("raw") or ""
        message = " ".join(self._without_key(f"{detail.get('message') or ''} {raw}").split())
        said = f"HTTP {status}: {message[:300]}"
        if status == 402 or detail.get("code") in _NO_CREDIT or detail.get("type") in _NO_CREDIT:
            return UserError(
                f"The account at {url} has no credit left ({said}). Add some, and run this again."
            )
        if status == 401:
            return UserError(f"{url} refuses the key ({said}). Put its key in the variable {KEY_VARIABLE}.")
        if status in _ABOUT_THE_REQUEST:
            return Refused(said)
        if status in (408, 409, 429) or status >= 500:
            return Busy(said)
        return UserError(
            f"{url} does not serve the model {self._options.model} ({said}). "
            "Check --model, and that --url is the server's own address, which usually ends in /v1."
        )

    def _content(self, completion: dict[str, Any]) -> str:
        if isinstance(model := completion.get("model"), str):
            # llama.cpp gives the path of its file.
            self.model_versions.add(re.split(r"[/\\]", self._without_key(model))[-1][:100])
        choice = completion["choices"][0]
        content, reason = choice["message"].get("content"), str(choice.get("finish_reason")).lower()
        if choice["message"].get("refusal") or reason == "content_filter":
            raise Declined("the model declined to answer")
        if reason in _CUT_OFF:
            raise CutOff(f"the reply was cut off at --max-tokens {self._options.max_tokens}")
        parts = content if isinstance(content, list) else [{"type": "text", "text": content or ""}]
        text = "".join(
            str(part.get("text", ""))
            for part in parts
            if isinstance(part, dict) and part.get("type") == "text"
        )
        # Some servers put the opening <think> in the prompt, so only the closing tag is sure to be there.
        text = self._without_key(text.rpartition("</think>")[2]).strip()
        # Half of a surrogate pair could not be sent back with a correction.
        return text.encode(errors="replace").decode()

    def _without_key(self, message: str) -> str:
        # A local server takes any short word for a key, and such a word may be among the choices.
        return message.replace(self._key, "[key]") if len(self._key) >= 8 else message


def _request(
    options: JudgeOptions, messages: list[dict[str, str]], schema: dict[str, Any], without: frozenset[str]
) -> dict[str, Any]:
    if "system role" in without and messages[0]["role"] == "system":
        joined = f"{messages[0]['content']}\n\n{messages[1]['content']}"
        messages = [{"role": "user", "content": joined}, *messages[2:]]
    if "maxItems" in without:
        fields = schema["properties"]
        unlimited = {name: {k: v for k, v in fields[name].items() if k != "maxItems"} for name in fields}
        schema = schema | {"properties": unlimited}
    request = {
        "model": options.model,
        "messages": messages,
        "temperature": options.temperature,
        "seed": SEED,
        # Ollama reads only the older name, and reasoning models take only the newer one.
        "max_completion_tokens" if "max_tokens" in without else "max_tokens": options.max_tokens,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "answer", "strict": True, "schema": schema},
        },
    }
    return {name: value for name, value in request.items() if name not in without}


def _completion_in(body: bytes) -> dict[str, Any]:
    """A reply of status 200 may still hold an error, or nothing of the protocol."""
    with suppress(ValueError, RecursionError, AttributeError, LookupError, TypeError):
        completion = json.loads(body)
        choice = (completion.get("choices") or [{}])[0]
        error = completion.get("error") or choice.get("error")
        if error or choice.get("finish_reason") in _BROKEN_OFF:
            code = str(_error_fields(error).get("code"))
            raise _ServerError(int(code) if re.fullmatch(r"[45]\d\d", code) else 502, error)
        if choice["message"].get("content") or choice.get("finish_reason"):
            return completion
    raise NoReply("its reply is not a chat completion")


def _error_fields(error: object) -> dict[str, Any]:
    """Servers wrap an error in a list, in the field `error` or in neither, or give only its message."""
    if isinstance(error, list) and error:
        error = error[0]
    if isinstance(error, dict):
        error = error.get("error") or error
    return error if isinstance(error, dict) else {"message": error if isinstance(error, str) else ""}


def _is_this_machine(url: str) -> bool:
    """Raises UserError for what is no server's address."""
    try:
        address = httpx2.URL(url)
    except httpx2.InvalidURL:
        address = httpx2.URL()
    is_web = address.scheme in ("http", "https") and address.host and " " not in url
    if not (is_web and (address.port or 0) in range(2**16)):
        raise UserError(
            "--url takes the address of the model's server, such as http://localhost:11434/v1 for Ollama. "
            "There is no default, since the texts are sent there."
        )
    if address.userinfo or address.query:
        raise UserError(f"--url takes no password and nothing after a ?. Put the key in {KEY_VARIABLE}.")
    try:
        host = ipaddress.ip_address(address.host)
    except ValueError:
        return address.host == "localhost"
    return host.is_loopback or host.is_unspecified

"""The errors that callers see. Over HTTP, each becomes an RFC 9457 problem."""


class Refusal(Exception):
    """Input that cannot be used. `code` is stable; `detail` names the cause and the remedy.

    A detail may quote a subject or a value, so it goes to the caller and never to a log.
    """

    status = 422

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class Unauthenticated(Refusal):
    status = 401


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class TooBusy(Refusal):
    status = 429


class Unavailable(Refusal):
    status = 503


class NoSpace(Refusal):
    status = 507


def require(condition: object, what: str) -> None:
    """A check on a part of a model, which may come from a user's file."""
    if not condition:
        raise Refusal(
            "invalid_model",
            f"The model is inconsistent: {what}. Export it again, and import the file unedited.",
        )

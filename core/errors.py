"""The one error that interfaces show to people instead of a traceback."""


class RenderJournalError(Exception):
    """A problem that the user can act on: what went wrong, and what to do about it."""

    def __init__(self, title: str, advice: str = "") -> None:
        super().__init__(f"{title}. {advice}" if advice else f"{title}.")
        self.title = title
        self.advice = advice

    def _render_traceback_(self) -> list[str]:
        """What Jupyter shows. A traceback would put home folders into a notebook's output."""
        return [str(self)]


def reason(error: BaseException) -> str:
    """An exception's cause in a few words, without the errno and path that `str` adds."""
    return getattr(error, "strerror", None) or str(error) or type(error).__name__

"""The two ways in which work stops: for the whole command, or for one student."""


class Refusal(Exception):
    """Why a command cannot go on, in one line that the TA can act on."""


class Unreadable(Exception):
    """Why one submission cannot be graded. The rest of the class goes on.

    `status` names the cause, and `detail` tells it to the TA.
    """

    def __init__(self, status: str, detail: str) -> None:
        super().__init__(status, detail)
        self.status, self.detail = status, detail

    def __str__(self) -> str:
        return self.detail

"""A served notebook's errors, printed in the terminal. Visitors are not shown them."""

import logging
from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from nbconvert.filters.ansi import strip_ansi

WHERE_TO_LOOK = "The error is printed in the terminal where rule-explorer is running."


def tidy_cell_error(record: logging.LogRecord) -> bool:
    """A log filter. Voila logs a failed cell as raw data, under the server's own traceback."""
    error = record.exc_info[1] if record.exc_info else None
    cell_traceback = getattr(error, "traceback", None)
    if isinstance(cell_traceback, str):
        record.msg = "The notebook stopped. %s"
        record.args = (strip_ansi(cell_traceback),)
        record.exc_info = None
    return True


class ReportingConnection(ZMQChannelsWebsocketConnection):
    """Logs the errors that come once the page is open, as from a button's or a slider's callback."""

    def handle_outgoing_message(self, stream: str, outgoing_msg: list[Any]) -> None:
        _, (_, header, _, _, content, *_) = self.session.feed_identities(outgoing_msg)
        if self.session.unpack(header)["msg_type"] == "error":
            traceback = "\n".join(self.session.unpack(content)["traceback"])
            self.log.error("A callback in the notebook failed.\n%s", strip_ansi(traceback))
        super().handle_outgoing_message(stream, outgoing_msg)

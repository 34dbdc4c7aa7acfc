"""Hear what Harken daemons hear. It needs only pyzmq and msgpack."""

from harken_client.subscriber import Subscriber
from harken_client.wire import DEFAULT_ENDPOINT, Detection, Message, Status, Utterance, WireError

__all__ = ["DEFAULT_ENDPOINT", "Detection", "Message", "Status", "Subscriber", "Utterance", "WireError"]

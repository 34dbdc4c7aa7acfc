"""The daemon: its listening loop and its sockets."""

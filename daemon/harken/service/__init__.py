"""The daemon: its listening loop, sockets, configuration and place in systemd."""

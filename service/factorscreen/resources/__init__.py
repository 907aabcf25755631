"""What a server stores, as it is asked for and answered. The server and its client share these."""
